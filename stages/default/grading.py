"""Sheets on which a grader grades rewrites blind, and the reading of its answers into bundling/default/graded.

    PYTHONPATH=stages python -m default.grading write dev sheets bundling/default/outputs/dev.jsonl
    PYTHONPATH=stages python -m default.grading read dev sheets

`rest` in place of `write` leaves out the samples whose rewrites all have grades.
bundling/default/grading.md tells the grader how to answer each sheet `N.items` in a file `N.answers`.
"""

import random
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from string import ascii_lowercase

from default import DATA
from default.grades import is_graded, stored_grades
from default.rows import Row, changed, read_rows, write_rows
from default.samples import Sample, draw
from restyle.core.errors import RestyleError, exit_on_error
from restyle.core.storage import write_lines
from restyle.methods.adapter.prompts import Grade, Need

_ITEMS_A_SHEET = 330
_KEY = "key.jsonl"
"""It says which sample and rewrites each item has. The grader does not see it."""
_GRADES = {grade.removeprefix("no "): grade for grade in Grade}


def ungraded(samples: list[Sample], outputs: list[Row], stored: Mapping[str, Row]) -> tuple[list[Sample], list[Row]]:
    """Leave out each sample that has outputs and needs no more grades, with those outputs."""
    done = {row["key"] for row in outputs} - {row["key"] for row in outputs if not is_graded(row, stored)}
    return [sample for sample in samples if sample.key not in done], [row for row in outputs if row["key"] not in done]


def write_sheets(samples: list[Sample], outputs: Iterable[Row], folder: Path) -> None:
    """Shuffle the samples, and the distinct rewrites that any of the outputs has for each."""
    rng, made = random.Random(0), {sample.key: dict[str, list[Row]]() for sample in samples}
    sources = {sample.key: sample.source for sample in samples}
    for row in outputs:
        for changes in filter(None, (each["changes"] for each in row["rewrites"])):
            made[row["key"]].setdefault(changed(sources[row["key"]], changes), []).append(changes)
    key, items = list[Row](), list[str]()
    for number, sample in enumerate(rng.sample(samples, len(samples))):
        own = made[sample.key]
        texts = dict(zip(ascii_lowercase, rng.sample(sorted(own), len(own)), strict=False))
        key.append({"key": sample.key, "rewrites": {letter: own[text] for letter, text in texts.items()}})
        lines = [f"{number} {sample.to}", f"S: {sample.source}", *map(": ".join, texts.items())]
        items.append("".join(f"{' '.join(line.split())}\n" for line in lines))
    write_rows(folder / _KEY, key)
    for sheet, first in enumerate(range(0, len(items), _ITEMS_A_SHEET)):
        write_lines(folder / f"{sheet}.items", items[first : first + _ITEMS_A_SHEET])


def read_answers(folder: Path) -> Iterator[Row]:
    """Yield the grades of each sample, as `graded/` stores them."""
    lines = [line.split() for file in folder.glob("*.answers") for line in file.read_text("utf-8").splitlines()]
    answers = {words[0]: words[1:] for words in lines if words}
    for number, item in enumerate(read_rows(folder / _KEY)):
        try:
            need, *verdicts = answers[str(number)]
            given = dict(verdict.split("=") for verdict in verdicts)
            rewrites = item["rewrites"] if Need(need) == Need.CHANGE else {}
            grades = {str(each): [each, _GRADES[given[letter]]] for letter in rewrites for each in rewrites[letter]}
        except (KeyError, ValueError):
            raise RestyleError(f"The answers in {folder} do not grade all of item {number}.") from None
        yield {"key": item["key"], "need": need, "grades": list(grades.values())}


if __name__ == "__main__":
    action, split, sheets, *files = sys.argv[1:]
    with exit_on_error():
        if action == "read":
            grades = stored_grades(split) | {row["key"]: row for row in read_answers(Path(sheets))}
            write_rows(DATA / "graded" / f"{split}.jsonl", list(grades.values()))
        else:
            samples, rows = draw(split), [row for file in files for row in read_rows(Path(file))]
            if action == "rest":
                samples, rows = ungraded(samples, rows, stored_grades(split))
            write_sheets(samples, rows, Path(sheets))
