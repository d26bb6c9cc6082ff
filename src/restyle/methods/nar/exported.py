"""A `nar` model in ONNX Runtime, which is to it what CTranslate2 is to `ar`. No torch."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime

from restyle.core.errors import style_index
from restyle.core.schema import Schema
from restyle.methods.nar.spelling import spell
from restyle.store.corpus import CorpusInfo
from restyle.store.model_folder import open_model_folder
from restyle.text.vocabulary import END

EXPORT_KIND = "nar-onnx"
_BATCH_TOKENS = 128


class ExportDescription(Schema):
    corpus: CorpusInfo


def open_graph(path: Path) -> onnxruntime.InferenceSession:
    """On one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])


class ExportedNar:
    def __init__(self, path: Path) -> None:
        description, self.vocabulary = open_model_folder(path, EXPORT_KIND, ExportDescription)
        self.corpus = description.corpus
        self._graphs = [open_graph(path / f"{style}.onnx") for style in range(len(self.corpus.styles))]

    def transfer(self, texts: Sequence[str], to: str) -> list[str]:
        """What `NarModel.transfer` gives for the same sentences."""
        graph, vocabulary = self._graphs[style_index(self.corpus.styles, to)], self.vocabulary
        sentences, outputs = [self.corpus.tokenizer.words(text) for text in texts], [""] * len(texts)
        by_length = sorted((len(words), row) for row, words in enumerate(sentences) if words)
        for length, group in groupby(by_length, lambda pair: pair[0]):
            rows, size = [row for _, row in group], max(1, _BATCH_TOKENS // length)
            for batch in (rows[first : first + size] for first in range(0, len(rows), size)):
                tokens = np.array([vocabulary.encode(sentences[row]) for row in batch], np.int64)
                for row, output in zip(batch, graph.run(None, {"tokens": tokens})[0].tolist(), strict=True):
                    outputs[row] = " ".join(spell(output[: output.index(END)], sentences[row], vocabulary))
        return outputs
