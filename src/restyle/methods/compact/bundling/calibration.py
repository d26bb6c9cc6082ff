"""From graded rewrites to the confidence that a person would keep one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from restyle.methods.compact.model import Evidence
from restyle.methods.compact.settings import Calibration


def calibrate(grades: Sequence[dict[str, Any]]) -> Calibration:
    """Each row has `to`, `keepable` and the fields of `Evidence`, which are blank where there was no rewrite."""
    rows = [row for row in grades if row["likelihood"] != ""]
    styles = sorted({row["to"] for row in rows})
    terms = [[*(float(row[name]) for name in Evidence._fields), *(row["to"] == to for to in styles)] for row in rows]
    fit = LogisticRegression(max_iter=1000).fit(np.array(terms), [int(row["keepable"]) for row in rows])
    weights = dict(zip([*Evidence._fields, *styles], fit.coef_[0].round(4).tolist(), strict=True))
    by_style = {style: weights.pop(style) for style in styles}
    return Calibration(bias=round(float(fit.intercept_[0]), 4), styles=by_style, **weights)
