"""The grades of the bundled models' rewrites, which give the default model's confidence and the tables of its card.

A row of `graded/SPLIT.csv` is a rewrite of one sample: its `number` in that split, whether the source `needs` a change,
whether the model `changed` it, and whether the result is `keepable`. In dev it is one of the rewrites that the network
offers, with its `RewriteFeatures`. In test it is what a user gets at no threshold, with its `confidence`.
`graded/alternatives.csv` has a row for each of the three alternatives to the test's samples with an even number.
"""

import csv
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from restyle.methods.compact.bundling import DATA
from restyle.methods.compact.model import RewriteFeatures
from restyle.methods.compact.settings import Calibration
from restyle.text.escaping import markdown_table

Grade = dict[str, str]
_THRESHOLDS = (0.0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_HEADINGS = ["keepable, of those that need a change", "keepable, of rewrites made", "unchanged, of the others"]


def read_grades(split: str) -> list[Grade]:
    with (DATA / "graded" / f"{split}.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def shares(rows: Sequence[Grade], least: float) -> list[str]:
    """Give a share for each of the headings. A rewrite of a sentence that needed none counts as made."""
    facts = [
        (row["needs"] == "1", row["changed"] == "1" and float(row["confidence"] or 1) >= least, row["keepable"] == "1")
        for row in rows
    ]
    counted = (
        [made and keepable for needs, made, keepable in facts if needs],
        [keepable for _, made, keepable in facts if made],
        [not made for needs, made, _ in facts if not needs],
    )
    return [f"{sum(own) / len(own):.0%} of {len(own)}" if own else "" for own in counted]


def tables(rows: Sequence[Grade], threshold: float) -> list[str]:
    """Write two Markdown tables: each group at the default threshold, and all groups together at each one."""
    groups = dict.fromkeys((row["model"], row["group"]) for row in rows)
    by_group = [
        [*key, *shares([row for row in rows if (row["model"], row["group"]) == key], threshold)] for key in groups
    ]
    default = [row for row in rows if row["model"] == "default"]
    curve = [[f"{least:g}", *shares(default, least)] for least in _THRESHOLDS]
    return [
        markdown_table(["model", "text", *_HEADINGS], by_group, 2),
        markdown_table(["`--min-confidence`", *_HEADINGS], curve),
    ]


_OWN_SLOPES = 0.3
"""Scales a style's own terms down, so that the penalty keeps its slopes near those that all styles share."""


def calibrate(grades: Sequence[dict[str, Any]]) -> Calibration:
    """Fit the confidence to rows of `to`, `keepable` and `RewriteFeatures`, which are blank without a rewrite."""
    rows = [row for row in grades if row["doubt"] != ""]
    styles = sorted({row["to"] for row in rows})
    found = np.array([[row[name] for name in RewriteFeatures._fields] for row in rows], float)
    mean, spread = found.mean(0), np.where(found.std(0) > 0, found.std(0), 1)
    shared = np.column_stack([np.ones(len(rows)), (found - mean) / spread])
    scale = np.array([1, *[_OWN_SLOPES] * len(mean)])
    own = [shared * scale * np.array([[row["to"] == to] for row in rows]) for to in styles]
    kept = [int(row["keepable"]) for row in rows]
    fit = LogisticRegression(fit_intercept=False, max_iter=1000).fit(np.hstack([shared, *own]), kept)
    first, *rest = fit.coef_.reshape(-1, len(scale))

    def unscaled(weights: Any) -> Any:
        slopes = weights[1:] / spread
        return dict(
            zip(["bias", *RewriteFeatures._fields], np.round([weights[0] - slopes @ mean, *slopes], 4), strict=True)
        )

    by_style = {to: unscaled(weights * scale) for to, weights in zip(styles, rest, strict=True)}
    return Calibration(weights=unscaled(first), styles=by_style)
