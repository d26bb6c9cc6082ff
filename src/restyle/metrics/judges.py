"""A corpus's folder of judges, and the metrics that are computed with them."""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from restyle.core.errors import RestyleError
from restyle.core.params import parse
from restyle.core.storage import read_json
from restyle.data.corpus import Example
from restyle.metrics.gru import GruLanguageModel
from restyle.metrics.metric import Metric, Rows, SystemOutputs, mean_metric, percent
from restyle.metrics.overlap import human_references
from restyle.metrics.pretrained import FLUENCY_MARGIN, FluencyJudge, OutsideJudge, SimilarityJudge
from restyle.metrics.settings import PretrainedSettings
from restyle.metrics.word_models import FastTextJudge, WordVectors
from restyle.nn.classifier import Classifier
from restyle.nn.devices import CPU
from restyle.nn.ngram import load_arpa
from restyle.text.tokens import Tokenizer

PARTS = ("textcnn", "fasttext.bin", "gru", "ngram.arpa", "vectors", "pretrained.json")


class PretrainedJudges:
    """The judges that come from huggingface.co, and so need no training. Any of them may be left out."""

    def __init__(self, pins: PretrainedSettings, tokenizer: Tokenizer, device: torch.device = CPU) -> None:
        self.tokenizer, self.uses_hub = tokenizer, pins.uses_hub
        self.outside = OutsideJudge(pins.outside, device) if pins.outside else None
        self.similarity = SimilarityJudge(pins.similarity, device) if pins.similarity else None
        self.fluency = FluencyJudge(pins.fluency, device) if pins.fluency else None

    def metrics(self) -> list[Metric]:
        metrics = [mean_metric("acc_outside", self._outside_hits, self.outside.name)] if self.outside else []
        if self.similarity:
            metrics.append(mean_metric("similarity", self._similarities, f"{self.similarity.name}|floor:0"))
        if self.fluency:
            metrics.append(mean_metric("fluent", self._fluent, f"{self.fluency.name}|margin:{FLUENCY_MARGIN}"))
        return metrics + (self._joint("acc_outside", self._outside_hits) if self.outside else [])

    def read_ahead(self, texts: Sequence[str]) -> None:
        """Cache the slowest judge's answers for all the systems at once, which is quicker than for one at a time."""
        if self.fluency and texts:
            self.fluency.losses(self._typed(dict.fromkeys(texts)))

    def _joint(self, style: str, hits: Callable[[SystemOutputs], list[bool]]) -> list[Metric]:
        def values(system: SystemOutputs) -> NDArray[np.float32]:
            return np.array(hits(system)) * self._similarities(system) * self._fluent(system)

        signature = f"{style}*similarity*fluent|mean:sentence"
        return [mean_metric("joint", values, signature)] if self.similarity and self.fluency else []

    def _outside_hits(self, system: SystemOutputs) -> list[bool]:
        assert self.outside
        return self.outside.hits(self._typed(system.outputs), [example.to for example in system.examples]).tolist()

    def _similarities(self, system: SystemOutputs) -> NDArray[np.float32]:
        assert self.similarity
        return self.similarity.similarities(self._typed(system.outputs), self._sources(system))

    def _fluent(self, system: SystemOutputs) -> NDArray[np.bool_]:
        assert self.fluency
        return self.fluency.fluent(self._typed(system.outputs), self._sources(system))

    def _sources(self, system: SystemOutputs) -> list[str]:
        return self._typed(example.source for example in system.examples)

    def _typed(self, texts: Iterable[str]) -> list[str]:
        """Space the texts as people type them, which is how the pretrained judges read."""
        return list(map(self.tokenizer.detokenize, texts))


class Judges(PretrainedJudges):
    """All of a corpus's judges. They only ever score results, and nothing is trained or chosen by them."""

    def __init__(self, folder: Path, device: torch.device = CPU) -> None:
        if missing := [part for part in PARTS if not (folder / part).exists()]:
            raise RestyleError(
                f"{folder} is not a whole folder of judges: it lacks {', '.join(missing)}. "
                "`dvc repro` builds one at data/PROFILE/CORPUS/judges."
            )
        self.folder = folder
        self.textcnn = Classifier.load(folder / "textcnn", device)
        self.fasttext = FastTextJudge(folder / "fasttext.bin")
        self.gru = GruLanguageModel.load(folder / "gru", device)
        self.ngram = load_arpa(folder / "ngram.arpa")
        self.vectors = WordVectors.load(folder / "vectors")
        pins = parse(PretrainedSettings, read_json(folder / "pretrained.json"), str(folder / "pretrained.json"))
        super().__init__(pins, self.textcnn.corpus.tokenizer, device)

    def metrics(self) -> list[Metric]:
        return [*self.trained_metrics(), *super().metrics()]

    def trained_metrics(self) -> list[Metric]:
        """List the metrics that need a judge which was trained on the corpus."""
        vectors = f"skipgram:{self._digest('vectors/weights.safetensors')}|unit:yes|unknown:orthogonal"
        gru = f"gru:{self._digest('gru/weights.safetensors')}|words:{len(self.gru.vocabulary.words)}|mean:sentence"
        ngram = f"kneser-ney:{self._digest('ngram.arpa')}|order:{self.ngram.order}|mean:token"
        return [
            mean_metric("acc", self._textcnn_hits, f"textcnn:{self._digest('textcnn/weights.safetensors')}"),
            mean_metric("acc_fasttext", self._fasttext_hits, f"fasttext:{self._digest('fasttext.bin')}"),
            mean_metric("ppl_gru", lambda system: self.gru.losses(list(map(str.split, self._lines(system)))), gru, 1),
            Metric("ppl_ngram", self._ngram_losses, ngram),
            mean_metric("human_wmd", partial(self._distances, human_references), vectors, 1),
            mean_metric("self_wmd", partial(self._distances, lambda example: [example.source]), vectors, 1),
            *([] if self.outside else self._joint("acc", self._textcnn_hits)),
        ]

    def source_accuracy(self, examples: Sequence[Example]) -> dict[str, float]:
        """Measure how often each classifier is right about the untouched sources, which bounds how far to trust it."""
        copies = SystemOutputs([each.source for each in examples], [replace(each, to=each.style) for each in examples])
        judges = {"textcnn": self._textcnn_hits, "fasttext": self._fasttext_hits}
        judges |= {"outside": self._outside_hits} if self.outside else {}
        return {name: percent(hits(copies)) for name, hits in judges.items()}

    def _textcnn_hits(self, system: SystemOutputs) -> list[bool]:
        return self.textcnn.hits(system.outputs, [example.to for example in system.examples])

    def _fasttext_hits(self, system: SystemOutputs) -> list[bool]:
        return self.fasttext.hits(self._lines(system), [example.to for example in system.examples])

    def _ngram_losses(self, system: SystemOutputs) -> Rows:
        return [[-math.log(10) * self.ngram.score(line), len(line.split()) + 1] for line in self._lines(system)]

    def _distances(self, others: Callable[[Example], list[str]], system: SystemOutputs) -> Iterator[float | None]:
        words = self.tokenizer.words
        for output, other in zip(system.outputs, map(others, system.examples), strict=True):
            yield self.vectors.distance(words(output), words(other[0])) if other else None

    def _lines(self, system: SystemOutputs) -> list[str]:
        return list(map(self.tokenizer.normalize, system.outputs))

    def _digest(self, name: str) -> str:
        with (self.folder / name).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:8]
