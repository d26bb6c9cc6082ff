"""The stage that chooses how the judges' findings are weighed: once for each rated set left out, and once to ship."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression

from judge.graded import KEEPABLE, Graded, read_graded
from restyle.core.storage import write_json
from restyle.data.corpora.download import download, sources
from restyle.data.corpora.rated import RATED_SETS, Rating
from restyle.metrics.quality.judging import JudgeModels, Rewrite
from restyle.metrics.quality.numbers import swaps_a_number
from restyle.metrics.quality.styles import STYLES
from restyle.metrics.quality.weighing import SHIPPED, JudgeFeatures, Weighing
from stage import Stage

_OVERLAPS, _TOXICITIES = (0, 1, 2, 3, 4, 6), (0, 0.5, 1)
_SCALE = 95
"""Each column's mean over the held-out rewrites that a user would keep."""


class RatedFeatures(NamedTuple):
    features: list[JudgeFeatures]
    ratings: list[Rating]

    def agreement(self, weighing: Weighing) -> float:
        """Return the mean of Spearman's correlation over the columns that were rated."""
        rated = np.array([[*rating, rating.overall] for rating in self.ratings])
        pairs = zip(_scores(weighing, self.features).T, rated.T, strict=True)
        return float(np.nanmean([spearmanr(*pair).statistic for pair in pairs]))


def _scores(weighing: Weighing, features: Sequence[JudgeFeatures]) -> NDArray[np.float64]:
    return np.array(list(map(weighing.weigh, features)))


def scaled(weighing: Weighing, keepable: Sequence[JudgeFeatures]) -> Weighing:
    def excess(shift: float, column: int) -> float:
        shifted = weighing.model_copy(update={"shifts": [shift] * 3})
        return float(_scores(shifted, keepable)[:, column].mean() - _SCALE)

    shifts = [round(brentq(excess, -10, 10, args=(column,), xtol=1e-3), 2) for column in range(3)]
    return weighing.model_copy(update={"shifts": shifts})


def choose(candidates: Sequence[Weighing], own: RatedFeatures, sets: dict[str, RatedFeatures]) -> dict[str, Weighing]:
    """Choose with each of `sets` left out in turn, and with none. The project's own grades are always in view."""
    agreements = [{name: each.agreement(one) for name, each in {"": own, **sets}.items()} for one in candidates]
    totals = {out: [sum(row[name] for name in row if name != out) for row in agreements] for out in (SHIPPED, *sets)}
    return {out: candidates[int(np.argmax(some))] for out, some in totals.items()}


def rated_features(models: JudgeModels, name: str) -> RatedFeatures:
    """Examine the half of a rated set on which no figure is published."""
    with TemporaryDirectory() as folder:
        download((sources()[file] for file in RATED_SETS[name].files()), Path(folder))
        rated = [each for each in RATED_SETS[name].read(Path(folder)) if not each.held_out]
    features = models.examine([Rewrite(each.example.source, each.output, each.example.to) for each in rated])
    return RatedFeatures(features, [each.mean for each in rated])


def fitted(graded: Sequence[Graded], held_out: Sequence[Graded], features: Sequence[JudgeFeatures]) -> dict[str, float]:
    """Return the settings that follow from the grades alone. `features` are those of `held_out`."""
    faithful = [each.grades.meaning >= KEEPABLE for each in held_out]
    slope = LogisticRegression().fit([[seen.meaning] for seen in features], faithful).coef_.item()
    swapped = [each.grades.meaning >= KEEPABLE for each in graded if swaps_a_number(*each.rewrite[:2])]
    return {"sharpness": round(slope, 1), "swapped_number": round(sum(swapped) / len(swapped), 2)}


def weigh(stage: Stage) -> None:
    models, graded = JudgeModels({}), read_graded()
    held_out = [each for each in graded if each.held_out and each.rewrite.to in STYLES]
    features = models.examine([each.rewrite for each in held_out])
    keepable = [seen for seen, each in zip(features, held_out, strict=True) if each.grades.keepable]
    common = fitted(graded, held_out, features)
    candidates = [
        scaled(Weighing.model_validate({"overlap": overlap, "toxicity": toxicity, **common}), keepable)
        for overlap, toxicity in product(_OVERLAPS, _TOXICITIES)
    ]
    own = RatedFeatures(features, [Rating(*np.array(each.grades) / 4) for each in held_out])
    chosen = choose(candidates, own, {name: rated_features(models, name) for name in RATED_SETS})
    write_json(Path(stage.values["out"]), {name: weighing.model_dump() for name, weighing in chosen.items()})
