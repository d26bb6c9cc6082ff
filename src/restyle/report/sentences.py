"""Lining the systems' runs up with the test sentences."""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np

from restyle.data.corpus import Corpus, Example
from restyle.metrics.metric import LEADING, ScoredRun, Statistics, score_totals
from restyle.report.findings import ComparedSentence

EXAMPLES = 4
_SEED = 0
SENTENCE_COLUMNS = (*LEADING, "joint", "similarity", "ppl_gru")
"""These columns can grade a single sentence. Unsmoothed BLEU is 0 for most."""

SentenceScores = dict[str, dict[str, list[int | None]]]
"""By system and column, a whole number for each test sentence. None is a sentence that was not scored."""


def _places(run: ScoredRun, examples: Sequence[Example]) -> list[int]:
    """Return the test lines that the run has outputs for. `human` has one only where there is a reference."""
    whole = len(run.outputs) == len(examples)
    return [place for place, example in enumerate(examples) if whole or example.references]


def statistics_by_system(runs: Sequence[ScoredRun], examples: Sequence[Example]) -> dict[str, list[Statistics]]:
    """Return each seed's statistics, with a row for every test sentence."""
    systems: dict[str, list[Statistics]] = {}
    for run in runs:
        places, statistics = _places(run, examples), {}
        for column, rows in run.statistics.items():
            statistics[column] = [[0.0] * len(rows[0])] * len(examples)
            for place, row in zip(places, rows, strict=True):
                statistics[column][place] = row
        systems.setdefault(run.system, []).append(statistics)
    return systems


def sentences(runs: Sequence[ScoredRun], examples: Sequence[Example]) -> list[ComparedSentence]:
    found = [
        ComparedSentence(source=each.source, style=each.style, to=each.to, outputs={}, missed=[]) for each in examples
    ]
    for run in runs:
        for place, output, (right, _) in zip(_places(run, examples), run.outputs, run.statistics["acc"], strict=True):
            if run.system not in found[place].outputs:
                found[place].outputs[run.system] = output
                found[place].missed.extend([] if right else [run.system])
    return found


def sentence_scores(runs: Sequence[ScoredRun], examples: Sequence[Example]) -> SentenceScores:
    """Return the scores of the outputs that `sentences` keeps, which are the first seed's."""
    scores: SentenceScores = {}
    for run in runs:
        if run.system not in scores:
            scores[run.system] = {}
            for column in filter(run.statistics.__contains__, SENTENCE_COLUMNS):
                values = np.full(len(examples), np.nan)
                values[_places(run, examples)] = score_totals(column, np.array(run.statistics[column], dtype=float))
                scores[run.system][column] = [round(value) if np.isfinite(value) else None for value in values]
    return scores


def draw_examples(found: Sequence[ComparedSentence]) -> list[ComparedSentence]:
    """Draw examples from each direction in turn. Only the seed and the test set's size decide, never an output."""
    directions: dict[tuple[str, str], list[ComparedSentence]] = {
        key: [] for key in sorted({(s.style, s.to) for s in found})
    }
    for place in np.random.default_rng(_SEED).permutation(len(found)):
        directions[found[place].style, found[place].to].append(found[place])
    return list(filter(None, chain(*zip_longest(*directions.values()))))[:EXAMPLES]


def sizes(text: Corpus, examples: Sequence[Example]) -> dict[str, dict[str, int]]:
    """Count each split. A dev or test sentence counts once for each style that it is rewritten to."""
    return {
        style: {
            "train": len(text.train[style]),
            "dev": sum(example.style == style for example in text.dev_examples),
            "test": sum(example.style == style for example in examples),
        }
        for style in text.info.styles
    }
