"""The model-written rewrites of real sentences, which bundling/pairs stores as changes to pinned public files.

bundling/pairs/README.md gives the format, and says how they were made.
"""

import csv
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from default.rows import changed, read_rows
from restyle.data.corpora.counterfactuals import CEBAB, KAUSHIK, cebab_rows, kaushik_rows
from restyle.data.corpora.download import download, sources


class Origin(NamedTuple):
    file: str
    texts: Callable[[Path], list[str]]


class WrittenPair(NamedTuple):
    """A sentence and its rewrite in the style `to`. The two are equal where it needs no change."""

    origin: str
    source: str
    to: str
    target: str


def _column(name: str, path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="") as stream:
        return [row[name] for row in csv.DictReader(stream)]


ORIGINS = {
    "restaurants": Origin(CEBAB, lambda path: [row["description"] for row in cebab_rows(path) if row["is_original"]]),
    "films": Origin(KAUSHIK, lambda path: [row["Text"] for row in kaushik_rows(path)[::2]]),
    "news": Origin("ipavlopoulos/toxic_spans/SemEval2021/data/tsd_train.csv", partial(_column, "text")),
    "software": Origin(
        "vcu-swim-lab/incivility-dataset/dataset/annotated_comment_level.csv", partial(_column, "comment_body")
    ),
    "requests": Origin("Genius1237/TyDiP/data/all/en_train.csv", partial(_column, "sentence")),
}


def fetch_texts(origins: Mapping[str, Origin] = ORIGINS) -> dict[str, list[str]]:
    """Download each origin, and return its texts in the order in which the stored rows number them."""
    with TemporaryDirectory() as folder:
        download([sources()[origin.file] for origin in origins.values()], Path(folder))
        return {name: origin.texts(Path(folder, origin.file)) for name, origin in origins.items()}


def read_written_pairs(folder: Path, texts: dict[str, list[str]]) -> Iterator[WrittenPair]:
    for file in sorted(folder.glob("*.jsonl")):
        for row in read_rows(file):
            source = texts[row["origin"]][row["text"]][row["start"] : row["end"]]
            for to, changes in row["to"].items():
                yield WrittenPair(row["origin"], source, to, changed(source, changes))
