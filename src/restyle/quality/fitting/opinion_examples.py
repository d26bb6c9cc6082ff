"""The sentences that teach which words carry an opinion: those that people changed when asked to reverse one."""

import csv
import json
import random
import zipfile
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from restyle.quality.fitting.fault_examples import FILMS, RESTAURANTS
from restyle.quality.text import plain, word_spans
from restyle.text.sentences import sentence_spans

_PAIRS = 1200
"""From each corpus."""
_LONGEST = 24


def opinion_examples(folder: Path, seed: int = 0) -> dict[str, list[int]]:
    """For each word of each sentence: 1 if only the positive version has it, -1 if only the negative, else 0."""
    examples = {}
    for reviews in (_restaurants(folder), _films(folder)):
        pairs = {first: second for pair in reviews for first, second in _small_edits(*pair)}
        for pair in random.Random(seed).sample(sorted(pairs.items()), _PAIRS):
            for text, sign, changed in zip(pair, (-1, 1), _changed(*pair), strict=True):
                examples[text] = [sign * flag for flag in changed]
    return examples


def _restaurants(folder: Path) -> list[tuple[str, str]]:
    """The negative version of each review, and the positive."""
    with zipfile.ZipFile(folder / RESTAURANTS) as archive:
        rows = json.loads(archive.read("CEBaB-v1.1/train_inclusive.json"))
    originals = {row["original_id"]: row for row in rows if row["is_original"]}
    return [
        (original["description"], row["description"])[:: 1 if row["edit_goal"] == "Positive" else -1]
        for row in rows
        if not row["is_original"] and (original := originals.get(row["original_id"]))
        if {row["edit_goal"], original[f"{row['edit_type']}_aspect_majority"]} == {"Positive", "Negative"}
    ]


def _films(folder: Path) -> list[tuple[str, str]]:
    with (folder / FILMS).open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    negative, positive = (
        [row["Text"].replace("<br />", "\n") for row in rows if row["Sentiment"] == side]
        for side in ("Negative", "Positive")
    )
    return list(zip(negative, positive, strict=True))


def _small_edits(first: str, second: str) -> Iterator[tuple[str, str]]:
    ones, others = ([text[start:end] for start, end in sentence_spans(text)] for text in (first, second))
    for one, other in zip(ones, others, strict=True) if len(ones) == len(others) else ():
        if one != other:
            pair = plain(one), plain(other)
            changed = [flag for flags in _changed(*pair) for flag in flags]
            if 0 < sum(changed) <= 0.4 * len(changed) and len(changed) <= 2 * _LONGEST:
                yield pair


def _changed(first: str, second: str) -> tuple[list[bool], list[bool]]:
    ones, others = ([text[start:end].lower() for start, end in word_spans(text)] for text in (first, second))
    changed = [True] * len(ones), [True] * len(others)
    for one, other, size in SequenceMatcher(None, ones, others, autojunk=False).get_matching_blocks():
        changed[0][one : one + size] = changed[1][other : other + size] = [False] * size
    return changed
