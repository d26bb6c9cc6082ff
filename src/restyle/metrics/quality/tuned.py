"""The judge that was tuned on graded rewrites: the pretrained reader, with an adapter and heads of our own."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Encoding

from restyle.metrics.quality.models import READER
from restyle.metrics.quality.network import Floats, OnnxEncoder
from restyle.metrics.quality.reading import LAYERS, in_view, marks, pooling

WEIGHTS = Path(__file__).with_name("judge.safetensors")


class TunedJudge(OnnxEncoder):
    def __init__(self, threads: int = 0, weights: Path = WEIGHTS) -> None:
        super().__init__(READER, LAYERS, threads)
        self._tuned = {name: matrix.astype(np.float32) for name, matrix in load_file(weights).items()}

    def answer(self, pairs: Sequence[tuple[str, str]]) -> list[Floats]:
        """Return the log-odds of `Answers` for each source and rewrite."""
        encodings = self.encode(pairs)
        return list(map(self._answer, encodings, self.states(encodings)))

    def _answer(self, pair: Encoding, states: Floats) -> Floats:
        """Judge the pair as a whole, and take off the odds of a fault at each token. A mean would hide one spot."""
        marked, whole, spots = marks(pair), self._tuned["whole"], self._tuned["spots"]
        faults = (np.exp(states @ spots[:-1] + spots[-1]) * in_view(marked)).sum(axis=0)
        return np.asarray((pooling(marked).T @ states).ravel() @ whole[:-1] + whole[-1] - np.log1p(faults))

    def _embeddings(self, encoding: Encoding) -> Floats:
        return np.asarray(super()._embeddings(encoding) + self._tuned["marks"][marks(encoding)])

    def _weight(self, name: str) -> Floats:
        down, up = (self._tuned.get(name.replace(".weight", part)) for part in (".down", ".up"))
        return super()._weight(name) if down is None or up is None else np.asarray(super()._weight(name) + up.T @ down)
