"""A check of the word pairs that an edit leaves, which finds those that the training text never has, as `an poor`.

With a reach of 2, the pairs skip a word, which tells that a `soup` can be `delicious` and a `waiter` cannot.
"""

import heapq
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from restyle.core.vocabulary import END, UNK

_EVERYDAY_WORDS = 100
_FILES = {1: "seams.npz", 2: "skips.npz"}


class BigramTable:
    """A table of how often words were seen `reach` apart, with indices in `pairs` [2, pairs] and their `counts`."""

    def __init__(self, pairs: NDArray[np.int32], counts: NDArray[np.int32], reach: int = 1) -> None:
        self.pairs, self.counts, self.reach = pairs, counts, reach
        self._followers = [b""] * len(counts)
        self._counts: list[int] = counts.tolist()
        self._total = int(counts.sum())
        # `count` sorts the pairs, so those of one first word lie together.
        self._starts = np.searchsorted(pairs[0], np.arange(len(counts) + 1)).tolist()
        left, right = (np.bincount(side, minlength=len(counts)) + 1 for side in pairs)
        self._versatility: list[float] = (np.log(left * right) / 2).tolist()
        self._everyday = min(heapq.nlargest(min(_EVERYDAY_WORDS, len(counts) // 10 + 1), self._versatility))

    @classmethod
    def count(cls, rows: Iterable[Sequence[int]], words: int, reach: int = 1) -> "BigramTable":
        """Count the pairs in sentences of word indices. The END of each is also the start of the next."""
        text = np.fromiter(chain([END], *rows), np.int64)
        counts = np.bincount(text, minlength=words)
        keys, seen = np.unique(text[:-reach] * words + text[reach:], return_counts=True)
        first, second = np.divmod(keys, words)
        expected = counts[first] * counts[second] / len(text)
        # A pair far rarer than chance is a slip. One that chance would hardly produce costs nothing when missing.
        kept = (seen > expected / 20) & (expected > 0.05)
        return cls(np.stack([first[kept], second[kept]]).astype(np.int32), counts.astype(np.int32), reach)

    def plausibility(self, indices: Sequence[int]) -> float:
        """Return 1 if every pair was seen. An unseen one counts for less, the more often chance would have made it."""
        result = 1.0
        for first, second in zip(indices, indices[self.reach :], strict=False):
            result *= self.pair(first, second)
        return result

    def pair(self, first: int, second: int) -> float:
        """Return the plausibility of one pair."""
        followers = self._followers[first] or self._find_followers(first)
        if followers[second >> 3] >> (second & 7) & 1 or first == UNK or second == UNK:
            return 1.0
        return 1 / (1 + 2 * self._counts[first] * self._counts[second] / self._total)

    def versatility(self, indices: Sequence[int]) -> float:
        """Return the log of how many neighbours the least versatile word has had, up to those of an everyday word.

        Without that limit, `not` would win everywhere.
        """
        return min([self._everyday, *(self._versatility[index] for index in indices)])

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / _FILES[self.reach], pairs=self.pairs, counts=self.counts)

    @classmethod
    def load(cls, folder: Path, reach: int = 1) -> "BigramTable":
        with np.load(folder / _FILES[reach], allow_pickle=False) as arrays:
            return cls(arrays["pairs"], arrays["counts"], reach)

    def _find_followers(self, first: int) -> bytes:
        """Build a bit for each word that was seen after `first`. It is made on demand, so a model opens quickly."""
        seen = np.zeros(len(self.counts), bool)
        seen[self.pairs[1, self._starts[first] : self._starts[first + 1]]] = True
        self._followers[first] = np.packbits(seen, bitorder="little").tobytes()
        return self._followers[first]
