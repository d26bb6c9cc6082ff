"""A sentence as a pretrained network reads it, and the way back from its rewrite to the sentence as it was typed."""

from collections.abc import Callable
from typing import NamedTuple
from unicodedata import normalize

import regex

from restyle.text.alignment import changes_between
from restyle.text.edits import Change
from restyle.text.masking import Mark, Masked, pattern_marks

_SYMBOL = r"(?:(?!°)[\p{So}\p{Emoji_Modifier}\p{Cf}\p{Cs}\p{Co}\ufe0f]|(?!\s)\p{Cc})"
_LEFT_OUT = regex.compile(
    rf"^(?:{_SYMBOL}|\s)+|(?P<gap>(?=\s*+\p{{So}})(?:\s*+{_SYMBOL})++(?=\w))|(?:\s*+{_SYMBOL})+|\s+$|(?<=\s)\s+"
)
"""Emoji, unseen characters and runs of spaces, which the network would not write back."""
_UNSPELT = regex.compile(r"(?P<opaque>\bS*+L[LS]*+\b)|^(?:S++\s++)++|(?<!\s)(?:\s++S++(?![^\s.,;:!?]))++")
"""In `_outline`, a word that the network cannot spell at all, or such a sign on its own with the space beside it."""
PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_SHOUTED = regex.compile(r"(?<![\w'])[A-Z][A-Z']*[A-Z](?!\w)")


def without_shouting(text: str) -> str:
    """Put shouted words in lower case. The length and the first letter stay as they are."""
    return text[:1] + _SHOUTED.sub(lambda word: word[0].lower(), text)[1:]


def with_shouting(change: Change, typed: str, calm: str) -> Change:
    """Put a change to `calm` in capitals, if what it replaces was typed in them."""
    old = typed[change.start : change.end]
    shouted = typed != calm and (typed.isupper() or (old.isupper() and old != calm[change.start : change.end]))
    return change._replace(text=change.text.upper()) if shouted else change


def _outline(sentence: str, spelling: Callable[[str], str]) -> str:
    """Put L for each letter that has no spelling, S for each such sign, and a for every other letter."""
    return "".join(
        ("a" if spelling(each) else "L") if each.isalnum() else (each if spelling(each) else "S") for each in sentence
    )


class ModelInput(NamedTuple):
    """A sentence on its way to the network."""

    masked: Masked
    plain: str
    calm: str
    text: str

    @classmethod
    def of(cls, sentence: str, spelling: Callable[[str], str], *, calm: bool) -> "ModelInput":
        """`spelling` gives what the network reads for a character, and `calm` hides shouting from it."""
        respelt = [
            Mark(place, place + 1, spelling(character), character.isalnum())
            for place, character in enumerate(sentence)
            if spelling(character) != character
        ]
        unspelt = pattern_marks(_outline(sentence, spelling), _UNSPELT) if respelt else ()
        masked = Masked(sentence, [*pattern_marks(sentence, _LEFT_OUT), *unspelt, *respelt])
        plain = regex.sub(r"\s", " ", masked.text).translate(PLAIN_QUOTES)
        quiet = without_shouting(plain) if calm else plain
        return cls(masked, plain, quiet, normalize("NFC", quiet))

    def changes(self, rewrite: str) -> list[Change]:
        """Find the changes to the sentence as it was typed. There are none if any would touch what was hidden."""
        found = [with_shouting(change, self.plain, self.calm) for change in changes_between(self.calm, rewrite)]
        if "’" in self.masked.text:
            found = [change._replace(text=change.text.replace("'", "’")) for change in found]
        placed = list(map(self.masked.placed, found))
        return [] if None in placed else [change for own in placed for change in own or ()]
