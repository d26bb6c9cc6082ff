"""The grades of the bundled models' rewrites, and the tables of their card.

A row of `graded/SPLIT.csv` is one of a model's rewrites of one sample, the likeliest first: its `number` in that split,
whether the source `needs` a change, whether the model `changed` it, whether the result is `keepable`, and the fields of
`Evidence`.
"""

import csv
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from restyle.methods.compact.confidence import Evidence, chosen
from restyle.methods.compact.settings import Decoding

Grade = dict[str, str]
_THRESHOLDS = (0.0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_HEADINGS = ["keepable, of those that need a change", "keepable, of rewrites made", "unchanged, of the others"]


def read_grades(split: str) -> list[Grade]:
    with (Path(__file__).parent / "graded" / f"{split}.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def _outcomes(rows: Sequence[Grade], decoding: Decoding, least: float) -> Iterator[tuple[bool, bool, bool]]:
    """For each sample: whether it needs a change, whether one is made, and whether the chosen one is keepable."""
    for _, group in groupby(rows, lambda row: row["number"]):
        own = list(group)
        row, made = own[0], own[0]["changed"] == "1"
        if made and row["model"] == "default":
            evidence = (Evidence._make(float(each[name]) for name in Evidence._fields) for each in own)
            confidences = [each.confidence(decoding.calibration, row["to"]) for each in evidence]
            row, made = own[chosen(confidences)], confidences[chosen(confidences)] >= least
        yield row["needs"] == "1", made, row["keepable"] == "1"


def shares(rows: Sequence[Grade], decoding: Decoding, least: float) -> list[str]:
    """Under each of the headings. A rewrite of a sentence that needed none counts as made."""
    facts = list(_outcomes(rows, decoding, least))
    counted = (
        [made and keepable for needs, made, keepable in facts if needs],
        [keepable for _, made, keepable in facts if made],
        [not made for needs, made, _ in facts if not needs],
    )
    return [f"{sum(own) / len(own):.0%} of {len(own)}" if own else "" for own in counted]


def tables(rows: Sequence[Grade], decoding: Decoding) -> list[str]:
    """In Markdown: each group at the default threshold, and all groups together at each threshold."""
    groups = dict.fromkeys((row["model"], row["group"]) for row in rows)
    by_group = [
        [*key, *shares([row for row in rows if (row["model"], row["group"]) == key], decoding, decoding.min_confidence)]
        for key in groups
    ]
    default = [row for row in rows if row["model"] == "default"]
    curve = [[f"{least:g}", *shares(default, decoding, least)] for least in _THRESHOLDS]
    return ["\n".join(_table(["model", "text"], by_group)), "\n".join(_table(["`--min-confidence`"], curve))]


def _table(first: list[str], rows: list[list[str]]) -> Iterator[str]:
    for cells in ([*first, *_HEADINGS], ["---"] * len(rows[0]), *rows):
        yield f"| {' | '.join(cells)} |"
