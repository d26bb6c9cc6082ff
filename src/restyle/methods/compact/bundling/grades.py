"""The grades of the bundled models' rewrites, and the tables of their card.

A row of `graded/SPLIT.csv` is a rewrite of one sample: its `number` in that split, whether the source `needs` a change,
whether the model `changed` it, and whether the result is `keepable`. In dev it is one of the rewrites that the network
offers, with the fields of `Evidence`. In test it is what a user gets at no threshold, with its `confidence`.
"""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

Grade = dict[str, str]
_THRESHOLDS = (0.0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_HEADINGS = ["keepable, of those that need a change", "keepable, of rewrites made", "unchanged, of the others"]


def read_grades(split: str) -> list[Grade]:
    with (Path(__file__).parent / "graded" / f"{split}.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def shares(rows: Sequence[Grade], least: float) -> list[str]:
    """Under each of the headings. A rewrite of a sentence that needed none counts as made."""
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
    """In Markdown: each group at the default threshold, and all groups together at each threshold."""
    groups = dict.fromkeys((row["model"], row["group"]) for row in rows)
    by_group = [
        [*key, *shares([row for row in rows if (row["model"], row["group"]) == key], threshold)] for key in groups
    ]
    default = [row for row in rows if row["model"] == "default"]
    curve = [[f"{least:g}", *shares(default, least)] for least in _THRESHOLDS]
    return ["\n".join(_table(["model", "text"], by_group)), "\n".join(_table(["`--min-confidence`"], curve))]


def _table(first: list[str], rows: list[list[str]]) -> Iterator[str]:
    for cells in ([*first, *_HEADINGS], ["---"] * len(rows[0]), *rows):
        yield f"| {' | '.join(cells)} |"
