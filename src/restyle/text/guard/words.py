"""A sentence as the guard reads it."""

from typing import NamedTuple
from unicodedata import normalize

import regex

from restyle.text.tokens import UNSPACED

_LETTER = rf"[[\p{{L}}\p{{M}}_]--{UNSPACED}]"
_TOKEN = regex.compile(
    rf"""
      (?:https?://|www\.)\S*[\w/] | [\w.+-]{{1,64}}@\w[\w-]*(?:\.\w[\w-]*)+
    | (?:(?<![\w-])[-−](?=\p{{Sc}}?\d))
    | \p{{N}}+(?:[.,:/]\p{{N}}+)+
    | (?i:[ap]\.m\b\.?)
    | (?:{_LETTER}|\p{{N}})+(?:(?:'|[$*@]+(?={_LETTER}))(?:{_LETTER})+)*(?:(?<={_LETTER})\$+)?
    | \S
    """,
    regex.VERBOSE | regex.VERSION1,
)
_PLAIN = regex.compile(r"[A-Za-z ]*[.!?]?")


class Words(NamedTuple):
    """The words, numbers and marks of a sentence. A contraction is one word."""

    text: str
    typed: list[str]
    lower: list[str]

    @classmethod
    def of(cls, text: str) -> "Words":
        if _PLAIN.fullmatch(text) and not text[-1:].isalpha():
            typed = [*text[:-1].split(), *text[-1:].split()]
        else:
            typed = _TOKEN.findall(text := normalize("NFC", text).replace("’", "'"))
        return cls(text, typed, list(map(str.lower, typed)))

    def at(self, place: int) -> str:
        """Return the lower-case word at that place, or "" outside the sentence."""
        return self.lower[place] if 0 <= place < len(self.lower) else ""
