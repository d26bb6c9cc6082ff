"""The graded rewrites that the judge learns from. bundling/judge/README.md gives their format."""

import csv
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from default import written_pairs
from default.rows import Row, changed, read_rows
from default.written_pairs import Origin, fetch_texts
from judge import DATA
from restyle.data.corpora.paradetox import FILE as PARADETOX
from restyle.metrics.quality.judging import Rewrite

_YELP = "shentianxiao/language-style-transfer/data/yelp/sentiment.dev.{}"
KEEPABLE = 3
"""The lowest grade at which a user would keep a rewrite."""
_HELD_OUT = 16
"""One sentence in this many is not trained on."""


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def _first_column(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="") as stream:
        return [row[0] for row in csv.reader(stream, delimiter="\t")][1:]


ORIGINS = {
    **written_pairs.ORIGINS,
    "complaints": Origin(_YELP.format(0), _lines),
    "praise": Origin(_YELP.format(1), _lines),
    "posts": Origin(PARADETOX, _first_column),
}


class Grades(NamedTuple):
    """Each runs from 0 to 4."""

    style: int
    meaning: int
    fluency: int

    @property
    def keepable(self) -> bool:
        return min(self) >= KEEPABLE


class Graded(NamedTuple):
    system: str
    rewrite: Rewrite
    grades: Grades

    @property
    def held_out(self) -> bool:
        return hashlib.sha256(self.rewrite.source.encode()).digest()[0] % _HELD_OUT == 0


def graded_rewrites(row: Row, source: str) -> Iterator[Graded]:
    for system, changes, digits in row["rewrites"]:
        yield Graded(system, Rewrite(source, changed(source, changes), row["to"]), Grades(*map(int, digits)))


def read_graded() -> list[Graded]:
    texts, found = fetch_texts(ORIGINS), list[Graded]()
    for row in read_rows(DATA / "graded.jsonl"):
        found += graded_rewrites(row, row.get("source") or texts[row["origin"]][row["text"]][row["start"] : row["end"]])
    return found
