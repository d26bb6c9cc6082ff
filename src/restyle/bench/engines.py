"""Running `ar` in CTranslate2 and `nar` in ONNX Runtime, as a user who wanted speed would.

Neither needs torch, and each imports only its own library, so that a cold start counts no other.
"""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from restyle.api.model import Model
from restyle.bench.systems import ONE_LENGTH, PEER_KIND, System
from restyle.core.errors import style_index
from restyle.core.model_folder import model_kind, open_model_folder
from restyle.core.params import Schema
from restyle.core.vocabulary import END
from restyle.data.corpus import CorpusInfo
from restyle.methods.nar.unknown_words import output_words
from restyle.methods.rewriter import Rewriter, aligned

POSITIONS = 512
_PEER_BATCH_TOKENS = 1024


class PeerDescription(Schema):
    corpus: CorpusInfo
    extra_tokens: int


class Peer:
    """An `ar` model in CTranslate2, which decodes greedily in the precision that it was converted to."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        import ctranslate2

        description, self.vocabulary = open_model_folder(path, PEER_KIND, PeerDescription)
        self.corpus, self._extra_tokens = description.corpus, description.extra_tokens
        self._translators = [
            ctranslate2.Translator(str(path / str(style)), inter_threads=threads, intra_threads=1)
            for style in range(len(self.corpus.styles))
        ]

    def transfer(self, texts: Sequence[str], to: str) -> list[str]:
        """Rewrite the sentences as `NarModel.transfer` does."""
        translator, vocabulary = self._translators[style_index(self.corpus.styles, to)], self.vocabulary
        sentences, outputs = [self.corpus.tokenizer.words(text) for text in texts], [""] * len(texts)
        # UNK may be written only where the source has an unknown word, and CTranslate2 forbids it for a whole call.
        groups: dict[bool, list[int]] = {}
        for row, words in enumerate(sentences):
            if words:
                groups.setdefault(all(word in vocabulary for word in words), []).append(row)
        for known, rows in groups.items():
            results = translator.translate_batch(
                [sentences[row] for row in rows],
                beam_size=1,
                max_batch_size=_PEER_BATCH_TOKENS,
                batch_type="tokens",
                max_decoding_length=max(len(sentences[row]) for row in rows) + self._extra_tokens,
                disable_unk=known,
            )
            for row, result in zip(rows, results, strict=True):
                words = result.hypotheses[0][: len(sentences[row]) + self._extra_tokens]
                if not known:
                    words = output_words(list(map(vocabulary.index, words)), sentences[row], vocabulary)
                outputs[row] = " ".join(words)
        return outputs


EXPORT_KIND = "nar-onnx"
_BATCH_TOKENS = 128


class ExportDescription(Schema):
    corpus: CorpusInfo


def open_graph(path: Path) -> Any:
    """Open an ONNX Runtime session on one thread."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])


class ExportedNar:
    def __init__(self, path: Path) -> None:
        description, self.vocabulary = open_model_folder(path, EXPORT_KIND, ExportDescription)
        self.corpus = description.corpus
        self._graphs = [open_graph(path / f"{style}.onnx") for style in range(len(self.corpus.styles))]

    def transfer(self, texts: Sequence[str], to: str) -> list[str]:
        """Rewrite the sentences as `NarModel.transfer` does."""
        graph, vocabulary = self._graphs[style_index(self.corpus.styles, to)], self.vocabulary
        sentences, outputs = [self.corpus.tokenizer.words(text) for text in texts], [""] * len(texts)
        by_length = sorted((len(words), row) for row, words in enumerate(sentences) if words)
        for length, group in groupby(by_length, lambda pair: pair[0]):
            rows, size = [row for _, row in group], max(1, _BATCH_TOKENS // length)
            for batch in (rows[first : first + size] for first in range(0, len(rows), size)):
                tokens = np.array([vocabulary.encode(sentences[row]) for row in batch], np.int64)
                for row, output in zip(batch, graph.run(None, {"tokens": tokens})[0].tolist(), strict=True):
                    outputs[row] = " ".join(output_words(output[: output.index(END)], sentences[row], vocabulary))
        return outputs


def with_one_length(system: System, folder: Path) -> System:
    """Copy a NAR model so that it writes only the source's length, which is B = 0 in Ma and Li's terms."""
    from restyle.methods.nar.method import copy_with_decoding  # Not above, where a cold start would count it.
    from restyle.methods.nar.settings import InferenceSettings

    copy_with_decoding(Path(system.folder), folder, InferenceSettings(length_radius=0))
    return System(ONE_LENGTH, system.kind, str(folder))


def open_engine(path: Path, threads: int = 1) -> Peer | ExportedNar:
    return Peer(path, threads) if model_kind(path) == PEER_KIND else ExportedNar(path)


class ConvertedModel(Model):
    """A model in another engine, with the handling of text and the worker processes that our own models have."""

    def __init__(self, path: Path, workers: int = 1) -> None:
        self._path, engine = path, open_engine(path)
        corpus = engine.corpus
        super().__init__(Rewriter(corpus, lambda texts, to, _: aligned(texts, engine.transfer(texts, to), corpus)))
        self._workers = workers

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self._path,)


@cache
def _reopen(path: Path) -> ConvertedModel:
    return ConvertedModel(path)
