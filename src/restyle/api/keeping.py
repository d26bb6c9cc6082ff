"""The words and patterns that a user wants left alone."""

import unicodedata
from collections.abc import Iterable

import regex

from restyle.api.results import Replacement
from restyle.core.errors import RestyleError
from restyle.text.tokens import UNSPACED

_LETTER = rf"(?:(?!{UNSPACED})\w)"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
"""Anywhere but inside a word. A script without spaces does not show where its words end."""
_PLAIN = str.maketrans("’\u00a0", "' ")


class Keep:
    """An entry protects the whole words that it spells, or matches as a regular expression, in any case."""

    def __init__(self, entries: str | Iterable[str]) -> None:
        self._patterns = []
        for entry in [entries] if isinstance(entries, str) else entries:
            try:
                regex.compile(entry)
                spellings = {unicodedata.normalize(form, entry).translate(_PLAIN) for form in ("NFC", "NFD")}
                for form in spellings | {regex.escape(spelling) for spelling in spellings}:
                    self._patterns.append(regex.compile(f"{_EDGE}(?:{form}){_EDGE}", regex.IGNORECASE))
            except regex.error as error:
                advice = "Put a backslash before a mark that stands for itself"
                raise RestyleError(f"Cannot keep '{entry}': it is no valid pattern ({error.msg}). {advice}.") from None

    def places(self, text: str) -> set[int]:
        """The protected characters of `text`."""
        if not self._patterns:
            return set()
        matches = (match for pattern in self._patterns for match in pattern.finditer(text.translate(_PLAIN)))
        return {place for match in matches for place in range(*match.span())}


def touches(edit: Replacement, places: set[int]) -> bool:
    """Whether it replaces a protected character, or inserts between two."""
    return not places.isdisjoint(range(edit.start, edit.end)) or {edit.start - 1, edit.start} <= places
