"""A corpus's folder of judges, and every column computed with them."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from restyle.core.errors import RestyleError, style_index
from restyle.core.schema import parse
from restyle.metrics.columns import Scores, human_pairs, human_reference, overlap_scores, overlap_signatures, percent
from restyle.metrics.fasttext_models import FastTextJudge
from restyle.metrics.gru import GruLanguageModel
from restyle.metrics.pretrained import FLUENCY_MARGIN, FluencyJudge, OutsideJudge, SimilarityJudge
from restyle.metrics.settings import PretrainedSettings
from restyle.metrics.statistics import Statistics, mean_rows, overlap_statistics, scores_of
from restyle.metrics.wmd import WordVectors
from restyle.ngram.scoring import load_arpa
from restyle.nn.classifier import Classifier
from restyle.nn.devices import CPU
from restyle.store.atomic import read_json
from restyle.store.corpus import Example

PARTS = ("textcnn", "fasttext.bin", "gru", "ngram.arpa", "vectors", "pretrained.json")


class Judges:
    """Only ever used to score results. `cache` is a file that keeps the pretrained judges' answers."""

    def __init__(self, folder: Path, device: torch.device = CPU, cache: Path | None = None) -> None:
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
        self.tokenizer = self.textcnn.corpus.tokenizer
        pins = parse(PretrainedSettings, read_json(folder / "pretrained.json"), str(folder / "pretrained.json"))
        self.outside = OutsideJudge(pins.outside, device, cache) if pins.outside else None
        self.similarity = SimilarityJudge(pins.similarity, device, cache) if pins.similarity else None
        self.fluency = FluencyJudge(pins.fluency, device, cache) if pins.fluency else None
        self.uses_hub = pins.uses_hub

    def read_ahead(self, texts: Sequence[str]) -> None:
        """Cache the slowest judge's answers for all the systems at once, which is quicker than for one at a time."""
        if self.fluency and self.fluency.cache and texts:
            self.fluency.losses([self.tokenizer.detokenize(text) for text in dict.fromkeys(texts)])

    def score(self, outputs: Sequence[str], examples: Sequence[Example]) -> Scores:
        """Every column, for one output an example."""
        return self.measure(outputs, examples)[0]

    def measure(self, outputs: Sequence[str], examples: Sequence[Example]) -> tuple[Scores, Statistics]:
        """Every column, and what each sentence adds to those that are not blank."""
        judged = self._judge(outputs, examples)
        return overlap_scores(outputs, examples) | scores_of(judged), overlap_statistics(outputs, examples) | judged

    def _judge(self, outputs: Sequence[str], examples: Sequence[Example]) -> Statistics:
        targets, sources = [example.to for example in examples], [example.source for example in examples]
        for style in set(targets):
            style_index(self.textcnn.corpus.styles, style)
        lines = [self.tokenizer.normalize(output) for output in outputs]
        right_style = np.array(self.textcnn.hits(outputs, targets))
        rows = {
            "acc": mean_rows(right_style, 100),
            "acc_fasttext": mean_rows(self.fasttext.hits(lines, targets), 100),
            "ppl_gru": mean_rows(self.gru.losses([line.split() for line in lines])),
            "ppl_ngram": [[-math.log(10) * self.ngram.score(line), len(line.split()) + 1] for line in lines],
            "self_wmd": mean_rows(map(self._distance, outputs, sources)),
        }
        if human_pairs(outputs, examples):
            rows["human_wmd"] = mean_rows(map(self._distance, outputs, map(human_reference, examples)))

        outputs, sources = ([self.tokenizer.detokenize(text) for text in texts] for texts in (outputs, sources))
        if self.outside:
            right_style = self.outside.hits(outputs, targets)
            rows["acc_outside"] = mean_rows(right_style, 100)
        if self.similarity:
            similarity = self.similarity.similarities(outputs, sources)
            rows["similarity"] = mean_rows(similarity, 100)
        if self.fluency:
            fluent = self.fluency.fluent(outputs, sources)
            rows["fluent"] = mean_rows(fluent, 100)
        if self.similarity and self.fluency:
            rows["joint"] = mean_rows(right_style * similarity * fluent, 100)
        return rows

    def source_accuracy(self, examples: Sequence[Example]) -> dict[str, float]:
        """How often each classifier is right about the untouched sources, which bounds how far to trust it."""
        sources, styles = [example.source for example in examples], [example.style for example in examples]
        accuracy = {
            "textcnn": percent(self.textcnn.hits(sources, styles)),
            "fasttext": percent(self.fasttext.hits([self.tokenizer.normalize(source) for source in sources], styles)),
        }
        if self.outside:
            accuracy["outside"] = percent(
                self.outside.hits([self.tokenizer.detokenize(text) for text in sources], styles)
            )
        return accuracy

    def signatures(self, examples: Sequence[Example]) -> dict[str, str]:
        """How each column was computed. Two scores compare only where their signatures are equal."""
        vectors = f"skipgram:{self._digest('vectors/weights.safetensors')}|unit:yes|unknown:orthogonal"
        gru = f"gru:{self._digest('gru/weights.safetensors')}|words:{len(self.gru.vocabulary.words)}|mean:sentence"
        signatures = overlap_signatures(examples) | {
            "acc": f"textcnn:{self._digest('textcnn/weights.safetensors')}",
            "acc_fasttext": f"fasttext:{self._digest('fasttext.bin')}",
            "ppl_gru": gru,
            "ppl_ngram": f"kneser-ney:{self._digest('ngram.arpa')}|order:{self.ngram.order}|mean:token",
            "human_wmd": vectors,
            "self_wmd": vectors,
        }
        if self.outside:
            signatures["acc_outside"] = self.outside.name
        if self.similarity:
            signatures["similarity"] = f"{self.similarity.name}|floor:0"
        if self.fluency:
            signatures["fluent"] = f"{self.fluency.name}|margin:{FLUENCY_MARGIN}"
        if self.similarity and self.fluency:
            signatures["joint"] = f"{'acc_outside' if self.outside else 'acc'}*similarity*fluent|mean:sentence"
        return signatures

    def _distance(self, output: str, other: str | None) -> float | None:
        words = self.tokenizer.words
        return None if other is None else self.vectors.distance(words(output), words(other))

    def _digest(self, name: str) -> str:
        with (self.folder / name).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:8]
