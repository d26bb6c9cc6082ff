"""People's rewrites of reviews to the opposite sentiment, aligned by sentence.

`cebab` is Abraham et al.'s restaurant reviews (2022, CC BY 4.0), and `kaushik` is Kaushik et al.'s film reviews (2020,
Apache-2.0).
"""

import csv
import json
import zipfile
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, product
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import regex

from restyle.data.corpora.download import download, sources
from restyle.data.corpus import Pair
from restyle.text.sentences import sentence_spans

STYLES = ("negative", "positive")
CEBAB = "CEBaBing/CEBaB/CEBaB-v1.1.zip"
KAUSHIK = "acmi-lab/counterfactually-augmented-data/sentiment/combined/paired/train_paired.tsv"
_WORDS, _SHARED = range(3, 21), 0.5
"""A sentence's length, and the share of words that it has in common with its rewrite."""
_CONTRAST = regex.compile(r"\b(?:but|however|although|though)\b", regex.IGNORECASE)


def fetch_counterfactuals(name: str) -> list[Pair]:
    """Fetch people's edits of sentiment, as pairs from negative to positive, whichever way the person went."""
    file, read = {"cebab": (CEBAB, read_cebab), "kaushik": (KAUSHIK, read_kaushik)}[name]
    with TemporaryDirectory() as folder:
        download([sources()[file]], Path(folder))
        return list(dict.fromkeys(pair for reviews in read(Path(folder, file)) for pair in changed_sentences(*reviews)))


def read_cebab(path: Path) -> Iterator[tuple[str, str]]:
    """Yield two versions of a review that differ in one aspect, which most raters found negative, then positive."""
    for _, group in groupby(sorted(cebab_rows(path), key=itemgetter("id")), itemgetter("original_id")):
        versions = list(group)
        for aspect in ("food", "service", "ambiance", "noise"):
            own = [row for row in versions if row["edit_type"] in (None, aspect)]
            negative, positive = (
                [row["description"] for row in own if row[f"{aspect}_aspect_majority"] == label]
                for label in ("Negative", "Positive")
            )
            yield from product(negative, positive)


def read_kaushik(path: Path) -> Iterator[tuple[str, str]]:
    for _, group in groupby(kaushik_rows(path), itemgetter("batch_id")):
        if len(texts := {row["Sentiment"]: row["Text"] for row in group}) == 2:
            yield texts["Negative"], texts["Positive"]


def cebab_rows(path: Path) -> list[dict[str, Any]]:
    with zipfile.ZipFile(path) as archive:
        return list(json.loads(archive.read("CEBaB-v1.1/train_inclusive.json")))


def kaushik_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return [row | {"Text": row["Text"].replace("<br />", "\n")} for row in csv.DictReader(stream, delimiter="\t")]


def changed_sentences(negative: str, positive: str) -> Iterator[Pair]:
    """Yield the sentences that differ, except one with a contrast, whose other half keeps the old sentiment."""
    old, new = ([" ".join(text[a:b].split()) for a, b in sentence_spans(text)] for text in (negative, positive))
    for kind, first, last, new_first, new_last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "replace" and last - first == new_last - new_first:
            for sides in zip(old[first:last], new[new_first:new_last], strict=True):
                ours, theirs = (regex.findall(r"[\w']+", side.lower()) for side in sides)
                sized = len(ours) in _WORDS and len(theirs) in _WORDS
                if sized and _SHARED <= SequenceMatcher(None, ours, theirs).ratio() < 1:
                    yield from [Pair(*sides, *STYLES)] * (not any(map(_CONTRAST.search, sides)))
