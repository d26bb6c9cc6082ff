"""Joining a model's rewrites with their grades, and counting the keepable ones."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from default import DATA
from default.rows import Row, read_rows
from restyle.core.errors import RestyleError
from restyle.methods.adapter.prompts import Grade, Need

HEADINGS = ["keepable, of rewrites made", "keepable, of those that need a change", "unchanged, of the others"]


def stored_grades(split: str) -> dict[str, Row]:
    return {row["key"]: row for row in read_rows(DATA / "graded" / f"{split}.jsonl")}


def is_graded(row: Row, stored: Mapping[str, Row]) -> bool:
    """Return whether a sample has a grade and, if it needs a change, whether each of these rewrites has one."""
    if not (own := stored.get(row["key"])):
        return False
    made = {str(each["changes"]) for each in row["rewrites"] if each["changes"]}
    return own["need"] != Need.CHANGE or made <= {str(changes) for changes, _ in own["grades"]}


def with_grades(rows: list[Row], split: str) -> list[Row]:
    """Add `needs` to each row, and `keepable` to each rewrite. A rewrite of a sentence that needed none is not."""
    stored = stored_grades(split)
    for row in rows:
        if not is_graded(row, stored):
            raise RestyleError(f"graded/{split}.jsonl lacks a grade for the sample {row['key']}. Grade its rewrites.")
        own = stored[row["key"]]
        row["needs"], grades = own["need"] == Need.CHANGE, {str(changes): grade for changes, grade in own["grades"]}
        for rewrite in row["rewrites"]:
            rewrite["keepable"] = row["needs"] and grades.get(str(rewrite["changes"])) == Grade.KEEPABLE
    return rows


class Share(NamedTuple):
    part: int
    of: int

    def __str__(self) -> str:
        return f"{self.part / self.of:.0%} of {self.of}" if self.of else "none"


def shares(rows: Sequence[Row], least: float) -> list[Share]:
    """Give a share for each of the headings. Each row has at most one rewrite, with its `confidence`."""
    made = [
        (row["needs"], each["keepable"])
        for row in rows
        for each in row["rewrites"]
        if each["changes"] and each["confidence"] >= least
    ]
    kept, needless = sum(keepable for _, keepable in made), sum(not needs for needs, _ in made)
    others = sum(not row["needs"] for row in rows)
    return [Share(kept, len(made)), Share(kept, len(rows) - others), Share(others - needless, others)]
