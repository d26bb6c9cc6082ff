"""Resampling the test sentences, for intervals and paired tests."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from restyle.metrics.statistics import Statistics, score_totals

RESAMPLES = 2000
_SEED = 0
_BATCH = 250

Samples = dict[str, dict[str, NDArray[np.float64]]]
"""By system and column: the score on the test set itself, and then on each resample."""


def resample(systems: Mapping[str, Sequence[Statistics]], directions: Sequence[str]) -> Samples:
    """Every system meets the same resamples, which pairs them. A system's score is the mean over its seeds."""
    rows = {
        (system, column): [np.array(seed[column], dtype=float) for seed in seeds]
        for system, seeds in systems.items()
        for column in seeds[0]
    }
    batches: dict[tuple[str, str], list[NDArray[np.float64]]] = {key: [] for key in rows}
    for weights in _weights(directions):
        for (system, column), seeds in rows.items():
            batches[system, column].append(np.mean([score_totals(column, weights @ seed) for seed in seeds], axis=0))
    samples: Samples = {system: {} for system in systems}
    for (system, column), scores in batches.items():
        samples[system][column] = np.concatenate(scores)
    return samples


def _weights(directions: Sequence[str]) -> Iterator[NDArray[np.float64]]:
    """How often each sentence is drawn [samples, sentences]. Each direction keeps its size."""
    yield np.ones((1, len(directions)))
    generator = np.random.default_rng(_SEED)
    groups = [np.flatnonzero(np.array(directions) == direction) for direction in sorted(set(directions))]
    for _ in range(RESAMPLES // _BATCH):
        weights = np.zeros((_BATCH, len(directions)))
        for group in groups:
            np.add.at(weights, (np.arange(_BATCH)[:, None], generator.choice(group, (_BATCH, len(group)))), 1)
        yield weights


def paired_p(differences: NDArray[np.float64]) -> float:
    """Two-sided: how often a resample's difference strays from the test set's as far as that lies from 0."""
    observed, strays = differences[0], np.abs(differences[1:] - differences[0])
    strays = strays[~np.isnan(strays)]
    return float((1 + np.sum(strays >= abs(observed) - 1e-9)) / (1 + len(strays)))
