"""A NAR model of one pass on ONNX Runtime. It writes what `NarModel` writes, but sooner, and needs no torch."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from restyle.core.model_folder import open_model_folder, reporting_damage
from restyle.core.vocabulary import END
from restyle.methods.nar.base import GRAPH, KIND, Description, TextModel
from restyle.nn.onnx_session import open_graph

_BATCH_TOKENS = 320
"""The candidates of a batch have about this many tokens, so that their logits stay in the processor's cache."""


class ExportedNar(TextModel):
    def __init__(self, path: Path) -> None:
        description, vocabulary = open_model_folder(path, KIND, Description)
        super().__init__(description.corpus, description.settings, vocabulary)
        with reporting_damage(path, Exception, file=GRAPH):  # ONNX Runtime's errors have no base class of their own.
            self._graph = open_graph(path / GRAPH)
        with reporting_damage(path, ValueError, file="vocabulary.txt and model.json"):
            if self._graph.get_modelmeta().description != self.sizes:
                raise ValueError("they have more or fewer words or styles than the network")

    def _decode(self, rows: Sequence[Sequence[int]], style: int, *, sample: bool) -> list[list[int]]:
        outputs = dict[int, list[int]]()
        for batch in self._batches(rows):
            written = self._likeliest(np.array([rows[row] for row in batch], np.int64), style)
            outputs |= {row: tokens[: tokens.index(END)] for row, tokens in zip(batch, written, strict=True)}
        return [outputs[row] for row in range(len(rows))]

    def _batches(self, rows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
        """The rows of a batch have one length, so none is padded."""
        candidates = 2 * self.settings.decoding.length_radius + 1
        for length, group in groupby(sorted((len(own), row) for row, own in enumerate(rows)), lambda pair: pair[0]):
            same, size = [row for _, row in group], max(1, _BATCH_TOKENS // (length * candidates))
            yield from (same[first : first + size] for first in range(0, len(same), size))

    def _likeliest(self, tokens: NDArray[np.int64], style: int) -> list[list[int]]:
        """Choose among the lengths as `decode_length_candidates` does."""
        decoding, rows = self.settings.decoding, np.arange(len(tokens))
        offsets = np.arange(-decoding.length_radius, decoding.length_radius + 1)
        lengths = np.maximum(2, tokens.shape[1] + offsets)
        candidates = {"rows": rows.repeat(len(offsets)), "lengths": np.tile(lengths, len(rows))}
        written, scores = self._graph.run(None, {"tokens": tokens, "style": np.array(style), **candidates})
        scores = scores.reshape(len(rows), -1) / (lengths if decoding.length_score == "mean" else 1)
        best = (scores - decoding.length_cost * np.abs(offsets)).argmax(1)
        return list(written[rows * len(offsets) + best].tolist())
