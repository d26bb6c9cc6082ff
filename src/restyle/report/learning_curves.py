"""Tables that set a variant beside itself with other amounts of steps and of text."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from restyle.metrics.metric import LEADING
from restyle.report.findings import Findings
from restyle.report.glossary import OTHER_STEPS
from restyle.report.results import figure_of
from restyle.text.escaping import markdown_table

_FIGURES = (*LEADING, "acc_outside", "bleu")
"""No judge of these learns from the corpus, so they can be compared across corpora."""


class _Point(NamedTuple):
    sentences: int
    steps: str
    tested: int
    figures: list[str]

    def order(self) -> tuple[int, int]:
        return self.sentences, int(re.sub(r"\D", "", self.steps.split()[0]) or 0)


def learning_curves(corpora: Iterable[Findings]) -> dict[str, str]:
    """Return a Markdown table, named `PROFILE-SOURCE-VARIANT`, for each variant that has more than one point.

    The points of `ar` are itself and variants such as `ar-36k-steps`, in each corpus of that profile and source.
    """
    curves = defaultdict[str, list[_Point]](list)
    for findings in corpora:
        about, scores = findings.about, findings.measured()
        if len(findings.filled(*_FIGURES)) < len(_FIGURES):
            continue
        sentences, tested = (sum(sizes[split] for sizes in about.sizes.values()) for split in ("train", "test"))
        for name, variant in about.variants.items():
            row = scores.loc[name]
            figures = [str(row["seeds"]), *(figure_of(row, column) for column in _FIGURES)]
            curve = f"{about.profile}-{about.source}-{re.sub(f'{OTHER_STEPS}$', '', name)}"
            curves[curve].append(_Point(sentences, variant.steps, tested, figures))
    return {name: _table(points) for name, points in curves.items() if len(points) > 1}


def _table(points: list[_Point]) -> str:
    """Write the points that were scored on the whole test set."""
    whole, ordered = max(point.tested for point in points), sorted(points, key=_Point.order)
    rows = [[f"{point.sentences:,}", point.steps, *point.figures] for point in ordered if point.tested == whole]
    return markdown_table(["training sentences", "steps", "seeds", *_FIGURES], rows, 0) + "\n"
