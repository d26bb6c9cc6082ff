"""Joining a model's rewrites with their grades, and counting the keepable ones."""

from collections.abc import Sequence
from typing import NamedTuple

from default import DATA
from default.rows import Row, read_rows
from restyle.core.errors import RestyleError
from restyle.methods.adapter.prompts import Grade, Need

HEADINGS = ["keepable, of rewrites made", "keepable, of those that need a change", "unchanged, of the others"]


def with_grades(rows: list[Row], split: str) -> list[Row]:
    """Add `needs` to each row, and `keepable` to each rewrite. A rewrite of a sentence that needed none is not."""
    graded = {row["key"]: row for row in read_rows(DATA / "graded" / f"{split}.jsonl")}
    for row in rows:
        own = graded.get(row["key"], {"need": None, "grades": []})
        row["needs"], grades = own["need"] == Need.CHANGE, {str(changes): grade for changes, grade in own["grades"]}
        made = {str(each["changes"]) for each in row["rewrites"] if each["changes"]}
        if not own["need"] or (row["needs"] and not made <= grades.keys()):
            raise RestyleError(f"graded/{split}.jsonl lacks a grade for the sample {row['key']}. Grade its rewrites.")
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
