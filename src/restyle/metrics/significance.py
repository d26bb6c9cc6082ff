"""Intervals and paired tests of significance: a bootstrap for scores, and an exact test for people's ratings."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from restyle.metrics.metric import Statistics, score_totals

RESAMPLES = 2000
LEVEL = 0.1
"""A difference is marked as significant below this p, as Ma and Li mark theirs."""
CLEAR_LEVEL = 0.05
"""A difference is called clear below this p, which is exactly when its 95% interval leaves out 0."""
_SEED = 0
_BATCH = 250
_GRAIN = 2.0**-24
"""Multiples of this add up exactly in any order, so every machine gives the same intervals and tests."""

Floats = NDArray[np.float64]


class Difference(NamedTuple):
    """A difference in score, with its 95% interval and its two-sided p."""

    difference: float
    low: float
    high: float
    p: float


class Bootstrap:
    """The scores on resamples of the test sentences. Every system meets the same resamples, which pairs them.

    `systems` has the statistics of each of a system's seeds, and its score is their mean.
    """

    def __init__(self, systems: Mapping[str, Sequence[Statistics]], directions: Sequence[str]) -> None:
        self.columns = {system: list(seeds[0]) for system, seeds in systems.items()}
        self.seeds = {system: len(seeds) for system, seeds in systems.items()}
        rows = {
            (system, column): np.round(np.array([seed[column] for seed in seeds]) / _GRAIN) * _GRAIN
            for system, seeds in systems.items()
            for column in seeds[0]
        }
        batches: dict[tuple[str, str], list[Floats]] = {key: [] for key in rows}
        for weights in _weights(directions):
            for key, seeds in rows.items():
                batches[key].append(np.mean([score_totals(key[1], weights @ seed) for seed in seeds], axis=0))
        self._samples = {key: np.concatenate(scores) for key, scores in batches.items()}
        """The score on the test set itself comes first, and then that on each resample."""
        self._by_seed = {key: score_totals(key[1], seeds.sum(axis=1)) for key, seeds in rows.items()}

    def score(self, system: str, column: str) -> float:
        return float(self._samples[system, column][0])

    def interval(self, system: str, column: str) -> tuple[float, float]:
        return middle_95(self._samples[system, column][1:])

    def difference(self, pairs: Sequence[tuple[str, str]], column: str, *, over_seeds: bool = False) -> Difference:
        """Test the first system of each pair less the second, averaged over the pairs.

        The test takes in the luck of the sentences and, with `over_seeds`, that of the seeds too.
        """
        gaps = np.mean([self._samples[ours, column] - self._samples[theirs, column] for ours, theirs in pairs], axis=0)
        if over_seeds:
            sides = (np.mean([self._by_seed[name, column] for name in side], 0) for side in zip(*pairs, strict=True))
            _add_luck_of_seeds(gaps[1:], *sides)
        gap, samples = float(gaps[0]), gaps[1:][~np.isnan(gaps[1:])]
        strays = np.sort(np.abs(samples - gap))
        p = (1 + np.sum(strays >= abs(gap) - 1e-9)) / (1 + len(strays))
        # The interval holds every difference that this same test would not reject, so the two never disagree.
        reach = float(strays[-max(1, math.ceil(CLEAR_LEVEL * (1 + len(strays))) - 1)]) if len(strays) else math.nan
        return Difference(gap, gap - reach, gap + reach, float(p))


def middle_95(samples: Floats) -> tuple[float, float]:
    low, high = np.nanpercentile(samples, [2.5, 97.5]).tolist()
    return low, high


def format_p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _weights(directions: Sequence[str]) -> Iterator[Floats]:
    """Yield how often each sentence is drawn [samples, sentences]. Each direction keeps its size."""
    yield np.ones((1, len(directions)))
    generator = np.random.default_rng(_SEED)
    groups = [np.flatnonzero(np.array(directions) == direction) for direction in sorted(set(directions))]
    for _ in range(RESAMPLES // _BATCH):
        weights = np.zeros((_BATCH, len(directions)))
        for group in groups:
            np.add.at(weights, (np.arange(_BATCH)[:, None], generator.choice(group, (_BATCH, len(group)))), 1)
        yield weights


def _add_luck_of_seeds(differences: Floats, ours: Floats, theirs: Floats) -> None:
    """Add the seeds' error to the differences. Three seeds are too few to draw from, so it comes from Student's t."""
    generator = np.random.default_rng([_SEED, 1])
    # Variants of one seed share their teacher and their start, so equal numbers of seeds are paired.
    for scores in [ours - theirs] if len(ours) == len(theirs) else [ours, theirs]:
        if len(scores) > 1:
            error = scores.std(ddof=1) / np.sqrt(len(scores))
            differences += error * generator.standard_t(len(scores) - 1, len(differences))


def permutation_p(differences: NDArray[np.int_]) -> float:
    """Return the share of all ways to flip the differences' signs whose sum is at least as far from 0 as theirs.

    They are small whole numbers, so the sum's distribution can be built a sentence at a time, with no sampling.
    """
    chances = np.ones(1)
    for size in np.abs(differences):
        chances = (np.pad(chances, (2 * size, 0)) + np.pad(chances, (0, 2 * size))) / 2
    sums = np.arange(len(chances)) - len(chances) // 2
    return min(1.0, float(chances[np.abs(sums) >= abs(differences.sum())].sum()))
