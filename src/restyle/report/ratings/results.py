"""A study's means, agreement and significance, as JSON and as a table for a terminal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from restyle.core.errors import RestyleError
from restyle.core.terminal import printable
from restyle.metrics.significance import LEVEL, permutation_p
from restyle.report.comparisons import BASELINE
from restyle.report.ratings.collect import CollectedRatings
from restyle.report.ratings.key import ASPECTS, SCALE, Key, text_digest

FORMAT = 1


def summarise(key: Key, ratings: CollectedRatings, baseline: str | None = None) -> dict[str, Any]:
    """Return the contents of reports/ratings/CORPUS.json."""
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
        p = permutation_p(ours - totals[baseline][:, aspect]) if baseline and system != baseline else None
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
    """Return Fleiss' kappa of [rewrite, rater], or None for one rater, or where only one score was ever given."""
    if scores.shape[1] < 2 or scores.min() == scores.max():
        return None
    return float(fleiss_kappa(aggregate_raters(scores)[0]))


def table(result: dict[str, Any]) -> list[str]:
    """Return the lines for what `summarise` gave."""
    baseline, systems = result["baseline"], result["systems"]

    def cell(system: str, aspect: str) -> str:
        mean, p = systems[system][aspect]["mean"], systems[system][aspect]["p"]
        if p is None:
            return f"{mean:.2f}"
        mark = "†" if p < LEVEL and mean > systems[baseline][aspect]["mean"] else " "
        return f"{mean:.2f}{mark} {'p<0.001' if p < 0.001 else f'p={p:.3f}'}"

    rows = [
        ["system", *ASPECTS],
        *([printable(system), *(cell(system, aspect) for aspect in ASPECTS)] for system in systems),
        ["Fleiss' kappa", *("undefined" if value is None else f"{value:.2f}" for value in result["kappa"].values())],
    ]
    width = max(len(row[0]) for row in rows)
    lines = ["MADE-UP RATINGS: no person gave these scores."] if result["made_up"] else []
    lines += [f"{printable(result['corpus'])}: sentences {result['sentences']}, raters {result['raters']}", ""]
    lines += [f"{name:<{width}}  {''.join(f'{text:<16}' for text in cells)}".rstrip() for name, *cells in rows]
    if baseline is None:
        return [*lines, "", "No tests were made. Name a system to compare with: --baseline."]
    return [*lines, "", f"p: against {printable(baseline)}, by an {result['test']}. †: better, with p < {LEVEL}."]
