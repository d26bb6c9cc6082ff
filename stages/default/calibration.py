"""Fitting the default model's confidence and threshold to the grades of dev."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from default.grades import shares, with_grades
from default.measuring import CORPUS
from default.recipe import Choice, choice, decoding, teaching
from default.rows import Row, read_rows
from restyle.core.errors import RestyleError
from restyle.core.model_folder import FORMAT_VERSION
from restyle.core.storage import write_json
from restyle.methods.adapter.model import KIND, Description
from restyle.methods.checked_generator import Effort
from restyle.methods.confidence import Calibration, RewriteFeatures
from restyle.methods.decoding import Decoding
from stage import Stage

_OWN_SLOPES = 0.3
"""Scales a style's own terms down, so that the penalty keeps its slopes near those that all styles share."""


def describe(stage: Stage) -> None:
    """Write the model's model.json."""
    rows, wanted = with_grades(read_rows(Path(stage.values["offers"])), "dev"), choice()
    graded = [
        {"to": row["to"], "keepable": each["keepable"], **each["features"]}
        for row in rows
        for each in row["rewrites"]
        if each["changes"]
    ]
    own = decoding().model_copy(
        update={"calibration": calibrate(graded), "enough": wanted.enough, "hopeless": wanted.hopeless}
    )
    own = own.model_copy(update={"min_confidence": threshold([as_chosen(row, own) for row in rows], wanted)})
    description = Description(corpus=CORPUS, base=teaching().base, decoding=own)
    write_json(Path(stage.values["out"]), {"format_version": FORMAT_VERSION, "kind": KIND, **description.model_dump()})


def as_chosen(row: Row, own: Decoding) -> Row:
    """Keep only the rewrite that the model would choose, and give it its confidence."""
    effort, judged = Effort(own.offers, own.enough, own.hopeless), list[Row]()
    for each in row["rewrites"]:
        if not effort.is_met([earlier["confidence"] for earlier in judged]):
            judged.append(
                {**each, "confidence": RewriteFeatures(**each["features"]).confidence(own.calibration, row["to"])}
            )
    return {**row, "rewrites": judged and [max(judged, key=lambda each: each["confidence"])]}


def threshold(rows: list[Row], wanted: Choice) -> float:
    """Find the lowest threshold at which each style has the wanted precision, and enough is left unchanged."""
    styles = [[row for row in rows if row["to"] == to] for to in {row["to"] for row in rows}]
    for least in (percent / 100 for percent in range(50, 100)):
        precise = all(made.part >= wanted.precision * made.of for made, *_ in (shares(own, least) for own in styles))
        if precise and (left := shares(rows, least)[-1]).part >= wanted.unchanged * left.of:
            return least
    raise RestyleError("No threshold gives the wanted precision on dev.")


def calibrate(rows: Sequence[Row]) -> Calibration:
    """Fit the confidence to rows of `to`, `keepable` and `RewriteFeatures`."""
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
