"""Telling a line break inside a sentence from one that ends a text."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from restyle.documents.letters import is_greeting

_ENDED = regex.compile(
    r"(?<!\b(?:Dr|Mrs?|Ms|Prof|St|vs|e\.g|i\.e))[.!?…:。！？][\p{Pe}\p{Pf}\"'*_]*\s*$", regex.REVERSE
)
_NEEDS_A_NOUN = r"the|an?|of|to|and|or|but|my|your|our|their|from|with|at|by|than"
_NEEDS_MORE = (
    r"not|is|are|was|were|am|be|been|has|have|had|will|would|could|should|can|must|\w+n['’]t|\w+['’](?:re|ve|ll|m)|"
    r"gonna|wanna|gotta|very|really|quite|so|too|in|on|for|as|if|that|because|when|which|i|we|they|he|she|no|never"
)
_OPEN = regex.compile(rf"(?i)(?<![\w'’])(?:{_NEEDS_A_NOUN})\s*$", regex.REVERSE)
_UNFINISHED = regex.compile(rf"(?i)(?:(?<![\w'’])(?:{_NEEDS_MORE})|[,;])\s*$", regex.REVERSE)
_FIRST_LETTER = regex.compile(r"[\p{L}\p{N}]")
_INNER_END = regex.compile(r"\w[.!?] +\w")
_NARROWEST, _WIDEST = 30, 130
"""The margins, in characters, at which people and programs wrap text."""
_MOST_RAGGED_LINES = 12
"""A longer run of lines with no common margin is a list of texts."""


def wraps(lines: Sequence[str], *, certain: bool) -> list[bool]:
    """For each break between the lines of a paragraph, whether a sentence runs over it.

    With `certain`, the lines are known to be a paragraph, and not a text each.
    """
    ended = [bool(_ENDED.search(line)) for line in lines]
    could = [
        not is_end and _has_letters(line, after) and not (is_greeting(line) and not (row and _is_lower(after)))
        for row, ((line, after), is_end) in enumerate(zip(pairwise(lines), ended, strict=False))
    ]
    if certain or _is_filled(lines, ended):
        return could
    if len(lines) > _MOST_RAGGED_LINES:
        return [False] * len(could)
    return [may and _runs_on(lines, ended, row) for row, may in enumerate(could)]


def _has_letters(line: str, after: str) -> bool:
    return any(map(str.isalpha, line)) and bool(_FIRST_LETTER.search(after))


def _is_lower(line: str) -> bool:
    return bool((first := _FIRST_LETTER.search(line)) and first[0].islower())


def _is_filled(lines: Sequence[str], ended: Sequence[bool]) -> bool:
    """Whether each line was broken where its next word would have passed a common margin."""
    width = max(map(len, lines))
    full = [len(line) + 1 + len(after.split()[0]) > 0.85 * width for line, after in pairwise(lines) if after.strip()]
    is_prose = len(lines) <= _MOST_RAGGED_LINES or 10 * sum(map(bool, map(_INNER_END.search, lines))) >= len(lines)
    closes = ended[-1] or (len(lines) > 2 and len(lines[-1]) < 0.7 * width)
    continues = any(_is_lower(after) for after, is_end in zip(lines[1:], ended, strict=False) if not is_end)
    is_wide = width >= 2 * _NARROWEST
    return (
        _NARROWEST <= width <= _WIDEST
        and sum(full) >= 0.9 * len(full)
        and is_prose
        and closes
        and (continues or is_wide)
        and (is_wide or ended[-1])
    )


def _runs_on(lines: Sequence[str], ended: Sequence[bool], row: int) -> bool:
    """Whether the line stops at a word that needs another, or inside a sentence that has a capital and an end."""
    if _OPEN.search(lines[row]):
        return True
    if not _is_lower(lines[row + 1]):
        return lines[row].isupper() and bool(_UNFINISHED.search(lines[row]))
    if _UNFINISHED.search(lines[row]):
        return True
    first, last = row, row + 1
    while first and _is_lower(lines[first]) and not ended[first - 1]:
        first -= 1
    while not (ended[last] or _INNER_END.search(lines[last])) and last + 1 < len(lines) and _is_lower(lines[last + 1]):
        last += 1
    return not _is_lower(lines[first]) and bool(ended[last] or _INNER_END.search(lines[last]))
