"""Resampling the test sentences, for intervals and paired tests, and the seeds for the tests."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from restyle.metrics.statistics import Statistics, score_totals

RESAMPLES = 2000
_SEED = 0
_BATCH = 250

Samples = dict[str, dict[str, NDArray[np.float64]]]
"""By system and column: the score on the test set itself, and then on each resample."""


class SeededSamples(Samples):
    by_seed: Samples
    """By system and column: each seed's score on the test set."""


def resample(systems: Mapping[str, Sequence[Statistics]], directions: Sequence[str]) -> SeededSamples:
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
    samples = SeededSamples({system: {} for system in systems})
    samples.by_seed = {system: {} for system in systems}
    for (system, column), scores in batches.items():
        samples[system][column] = np.concatenate(scores)
        samples.by_seed[system][column] = score_totals(column, np.sum(rows[system, column], axis=1))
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


def with_seeds(
    differences: NDArray[np.float64], ours: NDArray[np.float64], theirs: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Two systems' differences, with the luck of their seeds added to each resample. `ours` has each seed's score.

    Three seeds are too few to draw from, so the error of their mean comes from Student's t.
    """
    differences, generator = differences.copy(), np.random.default_rng([_SEED, 1])
    # Variants of one seed share their teacher and their start, so equal numbers of seeds are paired.
    for scores in [ours - theirs] if len(ours) == len(theirs) else [ours, theirs]:
        if len(scores) > 1:
            error = scores.std(ddof=1) / np.sqrt(len(scores))
            differences[1:] += error * generator.standard_t(len(scores) - 1, len(differences) - 1)
    return differences


def paired_p(differences: NDArray[np.float64]) -> float:
    """Two-sided: how often a resample's difference strays from the test set's as far as that lies from 0."""
    observed, strays = differences[0], np.abs(differences[1:] - differences[0])
    strays = strays[~np.isnan(strays)]
    return float((1 + np.sum(strays >= abs(observed) - 1e-9)) / (1 + len(strays)))
