"""Word mover's distance (Kusner et al. 2015)."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from restyle.metrics.settings import VectorSettings
from restyle.store.model_folder import WEIGHTS, create_model_folder, open_model_folder, reading
from restyle.text.vocabulary import SPECIALS, Vocabulary

UNRELATED = math.sqrt(2)
"""The distance between unit vectors at right angles."""


class WordVectors:
    """One row of `vectors` for each of the vocabulary's words."""

    def __init__(self, settings: VectorSettings, vocabulary: Vocabulary, vectors: NDArray[np.float32]) -> None:
        self.settings, self.vocabulary, self.vectors = settings, vocabulary, vectors
        directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
        self._directions = np.vstack([np.zeros((len(SPECIALS), vectors.shape[1])), directions])

    def distance(self, first: Sequence[str], second: Sequence[str]) -> float:
        """The least mean distance that moves one bag of words onto the other, from 0 to 2.

        An unknown word is unrelated to every word but itself, and so is an empty sentence.
        """
        import ot  # It loads torch and scikit-learn, which training the vectors does not need.

        if not first or not second:
            return UNRELATED if first or second else 0.0
        left, right = (self._directions[[self.vocabulary.index(word) for word in words]] for words in (first, second))
        costs = np.sqrt((2 - 2 * left @ right.T).clip(min=0))
        costs[np.equal.outer(np.array(first), np.array(second))] = 0
        return float(ot.emd2(ot.unif(len(first)), ot.unif(len(second)), costs))

    def save(self, path: Path) -> None:
        with create_model_folder(path, "vectors", self.settings, self.vocabulary) as draft:
            (draft / "weights.safetensors").write_bytes(save({"vectors": self.vectors}))

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        settings, vocabulary = open_model_folder(path, "vectors", VectorSettings)
        with reading(path, SafetensorError, KeyError, ValueError, file=WEIGHTS):
            vectors = load_file(path / "weights.safetensors")["vectors"]
            return cls(settings, vocabulary, vectors.reshape(len(vocabulary.words), settings.dimension))
