"""The lines in bundling/default/written, which a model wrote from nothing.

A line gives a sentence in two styles, as in `The soup was [cold|hot].` Sentiment is `[negative|positive]`, or
`[mixed|negative|positive]`. Formality is `[informal|formal]`, toxicity `[toxic|neutral]`, and the casual lines are
`[formal|informal]`. Only sentiment is learnt in both directions.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import regex

from default.written_pairs import WrittenPair

_BRACKET = regex.compile(r"\[([^\[\]]*)\]")
_SPARE_SPACE = regex.compile(r" (?=[,.!?;](?: |$))")
_BEFORE_MARK = regex.compile(r"(?<=\w)(?=[,.!?]+(?: |$))")
_TARGETS = {"sentiment": "positive", "formality": "formal", "toxicity": "neutral", "casual": "informal"}
"""The style of a line's last reading, by a word in its file's name."""


def readings(line: str) -> list[str]:
    """Return a sentence for each part of the brackets, or none if the brackets do not all have as many parts."""
    counts = {bracket.count("|") + 1 for bracket in _BRACKET.findall(line)}
    if len(counts) != 1 or counts == {1} or not set("[]|").isdisjoint(_BRACKET.sub("", line)):
        return []
    return [_reading(line, side) for side in range(counts.pop())]


def _reading(line: str, side: int) -> str:
    return _SPARE_SPACE.sub("", " ".join(_BRACKET.sub(lambda found: found[1].split("|")[side], line).split()))


def draw_lines(folder: Path, counts: dict[str, int], rng: random.Random) -> Iterator[WrittenPair]:
    """Draw pairs from the files that match each pattern. Lines with one bracket would teach edits that stop early."""
    for pattern, count in counts.items():
        lines = [line for file in sorted(folder.glob(pattern)) for line in file.read_text("utf-8").splitlines()]
        [to] = (style for name, style in _TARGETS.items() if name in pattern)
        ranked = sorted(rng.sample(lines, len(lines)), key=lambda line: line.count("[") < 2)
        for line in ranked[:count]:
            *mixed, first, second = readings(line) if to in ("formal", "informal") else _roughened(readings(line), rng)
            if to == "positive" and rng.random() < 0.5:
                yield WrittenPair("written", [*mixed, second][0], "negative", first)
            else:
                yield WrittenPair("written", [*mixed, first][0], to, second)


def _roughened(texts: list[str], rng: random.Random) -> list[str]:
    """Lower the case of some lines, and space the marks of half of those. Their rewrites should stay that way."""
    if (draw := rng.random()) >= 0.14:
        return texts
    return [_BEFORE_MARK.sub(" ", text.lower()) if draw < 0.07 else text.lower() for text in texts]
