"""Batches of sentences of like length."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from restyle.core.vocabulary import PAD

T = TypeVar("T")
_POOL_BATCHES = 200
"""Sentences are sorted by length within pools of this many batches: little padding, yet new batches each epoch."""


def to_device(tensor: Tensor, device: torch.device) -> Tensor:
    """Copy without making the host wait for the GPU."""
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def pad(rows: Sequence[Sequence[int]], device: torch.device, value: int = PAD) -> Tensor:
    """Stack rows as [batch, longest]."""
    array = np.full((len(rows), max(map(len, rows))), value, dtype=np.int64)
    for target, row in zip(array, rows, strict=True):
        target[: len(row)] = row
    return to_device(torch.from_numpy(array), device)


class LengthBatches:
    """An endless sequence of batches of row numbers.

    Batch n depends only on n and the seed, so a resumed run needs no state from here.
    """

    def __init__(self, lengths: Sequence[int], batch_size: int, seed: int | Sequence[int]) -> None:
        self._lengths = np.asarray(lengths)
        self._batch_size = batch_size
        self._seed = np.atleast_1d(seed).tolist()
        self._per_epoch = -(-len(lengths) // batch_size)
        self._epoch = -1
        self._batches: list[NDArray[np.int64]] = []

    def __getitem__(self, n: int) -> list[int]:
        epoch, position = divmod(n, self._per_epoch)
        if epoch != self._epoch:
            self._epoch, self._batches = epoch, self._shuffle(epoch)
        return list(self._batches[position].tolist())

    def _shuffle(self, epoch: int) -> list[NDArray[np.int64]]:
        rng = np.random.default_rng([*self._seed, epoch])
        rows = rng.permutation(len(self._lengths))
        pools = np.arange(len(rows)) // (self._batch_size * _POOL_BATCHES)
        rows = rows[np.lexsort((self._lengths[rows], pools))]
        return [rows[n * self._batch_size : (n + 1) * self._batch_size] for n in rng.permutation(self._per_epoch)]


def map_by_length(
    rows: Sequence[Sequence[int]], run: Callable[[Tensor], Sequence[T]], device: torch.device, tokens: int = 2048
) -> list[T]:
    """Call `run` on padded batches of at most `tokens` tokens, and return its results in the order of `rows`."""
    batches: list[list[int]] = []
    for row in sorted(range(len(rows)), key=lambda row: len(rows[row])):
        if not batches or (len(batches[-1]) + 1) * len(rows[row]) > tokens:
            batches.append([])
        batches[-1].append(row)
    results: dict[int, T] = {}
    with torch.inference_mode():
        for batch in batches:
            results.update(zip(batch, run(pad([rows[row] for row in batch], device)), strict=True))
    return [results[row] for row in range(len(rows))]
