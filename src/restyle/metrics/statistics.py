"""What each sentence adds to a column, so that a score can be had for any resample without a judge."""

from collections.abc import Iterable, Sequence

import numpy as np
import sacrebleu
from numpy.typing import NDArray

from restyle.metrics.columns import Scores, human_reference
from restyle.metrics.slips import omits, repeats
from restyle.store.corpus import Example

Statistics = dict[str, list[list[float]]]
"""By column, a row for each sentence. Rows add up, and `score_totals` turns their sum into the column's score.

A mean's row is a value and its weight. A perplexity's value is a loss in nats. BLEU's row has, for each direction
that is scored apart, the two lengths, the matched n-grams of each order, and all the n-grams of each order.
"""
_ORDERS = 4
_BLEU_WIDTH = 2 + 2 * _ORDERS


def mean_rows(values: Iterable[float | None], scale: float = 1) -> list[list[float]]:
    """None is a sentence that the column leaves out."""
    return [[0, 0] if value is None else [round(scale * float(value), 6), 1] for value in values]


def overlap_statistics(outputs: Sequence[str], examples: Sequence[Example]) -> Statistics:
    """For the columns that `overlap_scores` fills in."""
    sources, references = [example.source for example in examples], [example.references for example in examples]
    human = [[] if text is None else [text] for text in map(human_reference, examples)]
    pooled = [""] * len(examples)
    statistics = {
        "bleu": _bleu_rows(outputs, references, [f"{example.style} {example.to}" for example in examples]),
        "human_bleu": _bleu_rows(outputs, human, pooled),
        "self_bleu": _bleu_rows(outputs, [[source] for source in sources], pooled),
        "unchanged": mean_rows((new.split() == old.split() for new, old in zip(outputs, sources, strict=True)), 100),
        "omitted": mean_rows(map(omits, outputs, sources, references), 100),
        "repeated": mean_rows(map(repeats, outputs, sources), 100),
    }
    return {column: rows for column, rows in statistics.items() if any(rows)}


def scores_of(statistics: Statistics) -> Scores:
    """Each column's score on all the sentences."""
    return {column: float(score_totals(column, np.sum([rows], axis=1))[0]) for column, rows in statistics.items()}


def score_totals(column: str, totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """Scores [samples] from summed rows [samples, width]. NaN where a sample has no sentence that the column covers."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if not column.endswith("bleu"):
            mean = totals[:, 0] / totals[:, 1]
            return np.exp(mean) if column.startswith("ppl") else mean
        parts = totals.reshape(len(totals), -1, _BLEU_WIDTH)
        length, reference_length = parts[..., 0], parts[..., 1]
        matched, ngrams = np.split(parts[..., 2:], 2, axis=-1)
        brevity = np.minimum(0, 1 - reference_length / length)
        scores = np.where(matched.all(axis=-1), 100 * np.exp(brevity + np.log(matched / ngrams).mean(axis=-1)), 0)
        return np.where(parts.any(axis=-1), scores, np.nan).mean(axis=-1)


def _bleu_rows(outputs: Sequence[str], references: Sequence[list[str]], groups: list[str]) -> list[list[float]]:
    metric = sacrebleu.BLEU(tokenize="none", smooth_method="none", force=True, effective_order=True)
    scored = sorted({group for group, texts in zip(groups, references, strict=True) if texts})
    rows = np.zeros((len(outputs), len(scored), _BLEU_WIDTH), dtype=int)
    for row, output, texts, group in zip(rows, outputs, references, groups, strict=True):
        if texts:
            score = metric.sentence_score(output, texts)
            row[scored.index(group)] = [score.sys_len, score.ref_len, *score.counts, *score.totals]
    return [row.ravel().tolist() for row in rows]
