"""How well each column agrees with people's ratings, by sentence and by system."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import sacrebleu
from numpy.typing import NDArray
from scipy.stats import rankdata

from restyle.data.corpora.rated import Rated
from restyle.metrics.metric import BETTER, BLEU_WIDTH, QUALITY, Statistics, score_totals
from restyle.metrics.significance import middle_95

Floats = NDArray[np.float64]
RESAMPLES = 1000
RATERS = "raters"
"""This stands in place of a column, for one rater against the other."""
BESIDE = {"style": ("acc_outside", "acc"), "meaning": ("similarity",), "fluency": ("fluent",), "overall": ("joint",)}
"""The older column that each of the four stands beside: the first that is not blank."""


class Agreement(NamedTuple):
    """A Spearman's correlation, with its 95% interval over resamples of the source sentences."""

    aspect: str
    level: str
    column: str
    """`NEW - OLD` is the difference between two columns' correlations."""
    size: int
    """The number of outputs, or of systems."""
    spearman: float
    low: float
    high: float


def agreement(rated: Sequence[Rated], statistics: Statistics) -> list[Agreement]:
    """Correlate every column with every rated aspect. A column in which lower is better has its sign turned."""
    sources, systems = (
        np.unique(names, return_inverse=True)[1]
        for names in ([each.example.source for each in rated], [each.system for each in rated])
    )
    draws = np.random.default_rng(0).multinomial(size := sources.max() + 1, [1 / size] * size, RESAMPLES)
    weights = np.vstack([np.ones(size, dtype=int), draws])[:, sources]
    rows = {column: np.array(some, dtype=float) for column, some in statistics.items()}

    def by_system(column: str, some: Floats) -> Floats:
        members = (systems == system for system in range(systems.max() + 1))
        return np.column_stack([score_totals(column, weights[:, own] @ some[own]) for own in members])

    def by_level(values: Sequence[float]) -> dict[str, Floats]:
        return {
            "sentence": np.array(values),
            "system": by_system("overall", np.column_stack([values, np.ones(len(rated))])),
        }

    columns = {
        column: {"sentence": sign * _by_sentence(column, some), "system": sign * by_system(column, some)}
        for column, some in rows.items()
        for sign in [BETTER.get(column, 1)]
    }
    correlations: dict[str, Callable[[Floats, Floats], Floats]] = {
        "sentence": lambda first, second: _weighted_spearman(first, second, weights),
        "system": _spearman,
    }
    found: list[Agreement] = []
    for aspect in QUALITY:
        if np.isnan(getattr(rated[0].mean, aspect)):
            continue
        people = by_level([getattr(each.mean, aspect) for each in rated])
        raters = [
            by_level([getattr(one, aspect) for one in all_]) for all_ in zip(*(e.ratings for e in rated), strict=True)
        ]
        for level, correlate in correlations.items():
            samples = {column: correlate(values[level], people[level]) for column, values in columns.items()}
            if len(raters) == 2:
                samples[RATERS] = correlate(raters[0][level], raters[1][level])
            found += _summaries(aspect, level, people[level].shape[-1], samples)
    return found


def _summaries(aspect: str, level: str, size: int, samples: Mapping[str, Floats]) -> Iterator[Agreement]:
    if aspect in samples and (old := next((column for column in BESIDE[aspect] if column in samples), None)):
        samples = {**samples, f"{aspect} - {old}": samples[aspect] - samples[old]}
    for column, values in samples.items():
        if not np.isnan(values[0]):
            yield Agreement(aspect, level, column, size, values[0], *middle_95(values[1:]))


def _by_sentence(column: str, rows: Floats) -> Floats:
    """Score each sentence. BLEU is smoothed here, or it would be 0 for most single sentences."""
    if not column.endswith("bleu"):
        return score_totals(column, rows)

    def smoothed(row: list[int]) -> float:
        length, reference, matched, ngrams = row[0], row[1], row[2:6], row[6:]
        return sacrebleu.BLEU.compute_bleu(matched, ngrams, length, reference, "exp", effective_order=True).score

    own = rows.reshape(len(rows), -1, BLEU_WIDTH).sum(axis=1).astype(int).tolist()
    return np.array([smoothed(row) if any(row) else np.nan for row in own])


def _spearman(first: Floats, second: Floats) -> Floats:
    """Correlate each row of one with that of the other, over the places that the first row has in both."""
    known = ~np.isnan(first[0] + second[0])
    ranks = [rankdata(values[:, known], axis=1) for values in (first, second)]
    return _pearson(ranks[0], ranks[1], np.ones_like(ranks[0]))


def _weighted_spearman(first: Floats, second: Floats, weights: NDArray[Any]) -> Floats:
    """Correlate once for each row of `weights`, as if each pair of values were repeated that many times."""
    known = ~np.isnan(first + second)
    weights = weights[:, known]

    def ranks(values: Floats) -> Floats:
        order = np.argsort(values)
        _, starts, groups = np.unique(values[order], return_index=True, return_inverse=True)
        tied = np.add.reduceat(weights[:, order], starts, axis=1)
        return np.asarray((tied.cumsum(axis=1) - tied / 2)[:, groups[np.argsort(order)]])

    return _pearson(ranks(first[known]), ranks(second[known]), weights)


def _pearson(first: Floats, second: Floats, weights: NDArray[Any]) -> Floats:
    one, other = (values - np.average(values, 1, weights, keepdims=True) for values in (first, second))
    with np.errstate(invalid="ignore"):  # A column that never varies has no correlation.
        return np.asarray(
            (weights * one * other).sum(1) / np.sqrt((weights * one**2).sum(1) * (weights * other**2).sum(1))
        )
