"""What a score is, and the table of every column of scores.

As in sacrebleu, a metric gives a row of statistics for each sentence. Rows add up, and their sum gives the score, so a
test of significance can score any resample of the sentences without asking a judge again.
"""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from restyle.core.storage import read_stored_lines, write_lines
from restyle.data.corpus import Example

Rows = list[list[float]]
Statistics = dict[str, Rows]
"""Each column's rows, one for each sentence."""
Scores = dict[str, float | None]
"""Each column's score. None is a blank: there was no reference, or no judge, to compute it with."""
Totals = NDArray[np.float64]

BLEU_WIDTH = 10
"""A row of BLEU has the two lengths, the matched n-grams of four orders, and all the n-grams of those orders."""


class SystemOutputs(NamedTuple):
    """A system's outputs, and the examples to score them against."""

    outputs: list[str]
    examples: list[Example]


class Metric(NamedTuple):
    """A way to fill one of `COLUMNS`. Two scores compare only where their signatures are equal."""

    column: str
    statistics: Callable[[SystemOutputs], Rows]
    signature: str


def mean_metric(
    column: str, values: Callable[[SystemOutputs], Iterable[float | None]], signature: str, scale: float = 100
) -> Metric:
    """Return a metric that averages a value for each sentence, by default as a percentage."""
    return Metric(column, lambda system: mean_rows(values(system), scale), signature)


def mean_rows(values: Iterable[float | None], scale: float = 1) -> Rows:
    """Make the rows of a mean, each a value and its weight. None is a sentence that the column leaves out."""
    return [[0, 0] if value is None else [round(scale * float(value), 6), 1] for value in values]


def _mean(totals: Totals) -> Totals:
    return totals[:, 0] / totals[:, 1]


def _perplexity(totals: Totals) -> Totals:
    return np.exp(_mean(totals))


def _bleu(totals: Totals) -> Totals:
    """Compute BLEU from `BLEU_WIDTH` counts for each direction that is scored apart, and average the directions."""
    parts = totals.reshape(len(totals), -1, BLEU_WIDTH)
    length, reference_length = parts[..., 0], parts[..., 1]
    matched, ngrams = np.split(parts[..., 2:], 2, axis=-1)
    brevity = np.minimum(0, 1 - reference_length / length)
    scores = np.where(matched.all(axis=-1), 100 * np.exp(brevity + np.log(matched / ngrams).mean(axis=-1)), 0)
    return np.where(parts.any(axis=-1), scores, np.nan).mean(axis=-1)


class Column(NamedTuple):
    better: int = 1
    """1 where higher is better, and -1 where lower is. A column with 0 is not tested for significance."""
    score: Callable[[Totals], Totals] = _mean
    """Turns summed rows [samples, width] into scores [samples]."""


CLASSIC_COLUMNS = {
    "acc": Column(),
    "acc_fasttext": Column(),
    "acc_outside": Column(),
    "bleu": Column(score=_bleu),
    "human_bleu": Column(score=_bleu),
    "self_bleu": Column(score=_bleu),
    "ppl_gru": Column(-1, _perplexity),
    "ppl_ngram": Column(-1, _perplexity),
    "human_wmd": Column(-1),
    "self_wmd": Column(-1),
    "similarity": Column(),
    "fluent": Column(),
    "joint": Column(),
    "unchanged": Column(0),
    "omitted": Column(-1),
    "repeated": Column(-1),
}
"""The columns that compare words, or ask a corpus's own judges."""
QUALITY = ("style", "meaning", "fluency", "overall")
"""The columns that need neither references nor a corpus's own judges."""
LEADING = ("overall", "style", "meaning", "fluency")
"""The columns of `QUALITY`, in the order in which tables show them."""
COLUMNS = CLASSIC_COLUMNS | dict.fromkeys(QUALITY, Column())
BETTER = {name: column.better for name, column in COLUMNS.items() if column.better}


def measure(metrics: Iterable[Metric], system: SystemOutputs) -> Statistics:
    """Return the rows of each metric. One that covers no sentence, as for want of references, is left out."""
    return {metric.column: rows for metric in metrics if np.any(rows := metric.statistics(system))}


def score_totals(column: str, totals: Totals) -> Totals:
    """Turn summed rows [samples, width] into scores [samples], or NaN where the column covers no sentence."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return COLUMNS[column].score(totals)


def scores_of(statistics: Statistics) -> Scores:
    """Return every column's score on all the sentences."""
    found = {column: float(score_totals(column, np.sum([rows], axis=1))[0]) for column, rows in statistics.items()}
    return dict.fromkeys(COLUMNS) | found


def signatures_of(metrics: Iterable[Metric]) -> dict[str, str]:
    return {metric.column: metric.signature for metric in metrics}


def percent(values: Iterable[float]) -> float:
    return 100 * fmean(values)


class ScoredRun(NamedTuple):
    """One system's outputs, as the scoring stages keep them for the report. A variant has a run for each seed."""

    system: str
    outputs: list[str]
    statistics: Statistics


def write_runs(path: Path, runs: Iterable[ScoredRun]) -> None:
    write_lines(path, (json.dumps(run._asdict(), ensure_ascii=False, separators=(",", ":")) for run in runs))


def read_runs(path: Path) -> list[ScoredRun]:
    return [ScoredRun(**json.loads(line)) for line in read_stored_lines(path)]
