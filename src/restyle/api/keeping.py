"""Edits that are withheld: those that touch what a user wants left alone, and those that would make a formula."""

import math
import time
import unicodedata
from collections.abc import Iterable
from typing import Any

import regex

from restyle.api.results import Replacement
from restyle.core.errors import RestyleError
from restyle.text.tokens import UNSPACED

_LETTER = rf"(?:(?!{UNSPACED})\w)"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
"""Anywhere but inside a word. A script without spaces does not show where its words end."""
_PLAIN = str.maketrans("’\u00a0", "' ")
_COUNT = regex.compile(r"(\))?\{(\d{1,12})[,}]")
_MAX_REPEATS = 100_000
"""A pattern is compiled with its repeats written out, and those that are nested multiply."""
_SECONDS, _SECONDS_A_CHARACTER = 2.0, 2e-5
"""The time that patterns have: a start, and more with each character that they read."""
_FORMULA_MARKS = frozenset("=+-@")


class Keep:
    """An entry protects the whole words that it spells, or matches as a regular expression, in any case."""

    def __init__(self, entries: str | Iterable[str]) -> None:
        entries = [entries] if isinstance(entries, str) else entries
        self._patterns = [(entry, pattern) for entry in entries for pattern in _compile(entry)]
        self._seconds = _SECONDS

    def places(self, text: str) -> set[int]:
        """Return the protected characters of `text`."""
        if not self._patterns:
            return set()
        text, places = text.translate(_PLAIN), set[int]()
        for entry, pattern in self._patterns:
            self._seconds += _SECONDS_A_CHARACTER * (len(text) + 1)
            started = time.thread_time()
            try:
                spans = [match.span() for match in pattern.finditer(text, timeout=max(self._seconds, 0.001))]
            except (TimeoutError, MemoryError):
                advice = "Avoid repeating a group that can match the same text in several ways"
                raise RestyleError(f"Cannot keep '{entry}': it takes too long on '{text[:40]}'. {advice}.") from None
            # Time that was saved on easy texts is not hoarded for a hopeless one.
            self._seconds = min(_SECONDS, self._seconds - (time.thread_time() - started))
            places.update(place for span in spans for place in range(*span))
        return places


def _compile(entry: str) -> list[Any]:
    if not isinstance(entry, str):
        raise RestyleError(f"Cannot keep {entry!r:.40}: give words or a pattern as a string.")
    counts = [(bool(group), int(count) or 1) for group, count in _COUNT.findall(entry)]
    of_groups = math.prod(count for is_group, count in counts if is_group)
    if of_groups * (1 + sum(count for is_group, count in counts if not is_group)) > _MAX_REPEATS:
        raise RestyleError(f"Cannot keep '{entry}': its counts are too large. Use + or * instead.")
    try:
        regex.compile(entry)
        spellings = {unicodedata.normalize(form, entry).translate(_PLAIN) for form in ("NFC", "NFD")}
        forms = spellings | {r"\s+".join(map(regex.escape, spelling.split(" "))) for spelling in spellings}
        return [regex.compile(f"{_EDGE}(?:{form}){_EDGE}", regex.IGNORECASE) for form in forms]
    except (regex.error, ValueError, RecursionError) as error:
        cause, advice = getattr(error, "msg", error), "Put a backslash before a mark that stands for itself"
        raise RestyleError(f"Cannot keep '{entry}': it is no valid pattern ({cause}). {advice}.") from None


def makes_formula(text: str, earlier: list[Replacement], edit: Replacement) -> bool:
    """Return whether the edit, after those before it, gives the text a new start that a spreadsheet would run."""
    position = 0
    for start, end, _, new in earlier:
        if (text[position:start] + new).strip():
            return False
        position = end
    first = (text[position : edit.start] + edit.new + text[edit.end :]).lstrip()[:1]
    return first in _FORMULA_MARKS and first != text.lstrip()[:1]


def touches(edit: Replacement, places: set[int]) -> bool:
    """Return whether the edit replaces a protected character, or inserts between two."""
    return not places.isdisjoint(range(edit.start, edit.end)) or {edit.start - 1, edit.start} <= places
