"""Means, agreement and significance."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from restyle.core.errors import RestyleError
from restyle.ratings.collect import Ratings
from restyle.ratings.key import ASPECTS, SCALE, Key, text_digest
from restyle.report.resampling import BASELINE

FORMAT = 1


def summarise(key: Key, ratings: Ratings, baseline: str | None = None) -> dict[str, Any]:
    """The contents of reports/ratings/CORPUS.json."""
    if baseline is None:
        baseline = BASELINE if BASELINE in key.systems else None
    elif baseline not in key.systems:
        raise RestyleError(f"'{baseline}' was not rated. Choose a baseline among: {', '.join(key.systems)}.")
    scores = np.array(list(ratings.scores.values()))  # [rater, rewrite, aspect]
    totals = {  # [sentence, aspect], summed over raters
        system: scores[:, [system in rewrite.systems for rewrite in key.rewrites]].sum(0) for system in key.systems
    }

    def figures(system: str, aspect: int) -> dict[str, float | None]:
        ours = totals[system][:, aspect]
        p = paired_p(ours - totals[baseline][:, aspect]) if baseline and system != baseline else None
        return {"mean": float(ours.mean() / len(scores)), "p": p}

    return {
        "format": FORMAT,
        "corpus": key.corpus,
        "profile": key.profile,
        "seed": key.seed,
        "model_seed": key.model_seed,
        "raters": len(scores),
        "sentences": len(key.sentences),
        "lines": [sentence.line for sentence in key.sentences],
        "rated": {
            system: text_digest(rewrite.text for rewrite in key.rewrites if system in rewrite.systems)
            for system in key.systems
        },
        "rewrites": len(key.rewrites),
        "scale": [SCALE[0], SCALE[-1]],
        "made_up": ratings.made_up,
        "baseline": baseline,
        "test": "exact two-sided paired permutation test over sentences",
        "kappa": {name: kappa(scores[:, :, aspect].T) for aspect, name in enumerate(ASPECTS)},
        "systems": {
            system: {name: figures(system, aspect) for aspect, name in enumerate(ASPECTS)} for system in key.systems
        },
    }


def kappa(scores: NDArray[np.int_]) -> float | None:
    """Fleiss' kappa of [rewrite, rater]. It is undefined for one rater, and where only one score was ever given."""
    if scores.shape[1] < 2 or scores.min() == scores.max():
        return None
    return float(fleiss_kappa(aggregate_raters(scores)[0]))


def paired_p(differences: NDArray[np.int_]) -> float:
    """The share of all ways to flip the differences' signs whose sum is at least as far from 0 as theirs.

    They are small whole numbers, so the sum's distribution can be built a sentence at a time, with no sampling.
    """
    chances = np.ones(1)
    for size in np.abs(differences):
        chances = (np.pad(chances, (2 * size, 0)) + np.pad(chances, (0, 2 * size))) / 2
    sums = np.arange(len(chances)) - len(chances) // 2
    return min(1.0, float(chances[np.abs(sums) >= abs(differences.sum())].sum()))
