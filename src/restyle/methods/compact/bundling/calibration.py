"""From graded rewrites to the confidence that a person would keep one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from restyle.methods.compact.confidence import Evidence
from restyle.methods.compact.settings import Calibration

_OWN_SLOPES = 0.3
"""Scales a style's own terms down, so that the penalty keeps its slopes near those that all styles share."""


def calibrate(grades: Sequence[dict[str, Any]]) -> Calibration:
    """Each row has `to`, `keepable` and the fields of `Evidence`, which are blank where there was no rewrite."""
    rows = [row for row in grades if row["doubt"] != ""]
    styles = sorted({row["to"] for row in rows})
    found = np.array([[row[name] for name in Evidence._fields] for row in rows], float)
    mean, spread = found.mean(0), np.where(found.std(0) > 0, found.std(0), 1)
    shared = np.column_stack([np.ones(len(rows)), (found - mean) / spread])
    scale = np.array([1, *[_OWN_SLOPES] * len(mean)])
    own = [shared * scale * np.array([[row["to"] == to] for row in rows]) for to in styles]
    kept = [int(row["keepable"]) for row in rows]
    fit = LogisticRegression(fit_intercept=False, max_iter=1000).fit(np.hstack([shared, *own]), kept)
    first, *rest = fit.coef_.reshape(-1, len(scale))

    def unscaled(weights: Any) -> Any:
        slopes = weights[1:] / spread
        return dict(zip(["bias", *Evidence._fields], np.round([weights[0] - slopes @ mean, *slopes], 4), strict=True))

    by_style = {to: unscaled(weights * scale) for to, weights in zip(styles, rest, strict=True)}
    return Calibration(weights=unscaled(first), styles=by_style)
