"""The two questions that the network is asked, and the words with which it answers."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from pathlib import Path
from unicodedata import normalize

from tokenizers import Tokenizer

MOST_TOKENS = 128
"""A sentence with more tokens is left whole, and is never cut off."""


class Need(StrEnum):
    """The first word of the answer to `rewrite_prompt`. The rewrite follows `CHANGE`."""

    CHANGE = "Edit"
    IN_STYLE = "Fine"
    NO_STYLE = "None"


class Grade(StrEnum):
    """The answer to `check_prompt`. Only its first word is used, and the second makes each lesson say more."""

    KEEPABLE = "yes"
    STYLE = "no style"
    MEANING = "no meaning"
    LANGUAGE = "no grammar"


def rewrite_prompt(text: str, to: str) -> str:
    return f"Rewrite to be {to}: {text}"


def check_prompt(source: str, rewrite: str, to: str) -> str:
    return f"Old: {source} New: {rewrite} Is it now {to} and correct?"


class Tokens:
    """The base network's tokeniser, which cannot spell every character."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.encode_special_tokens = True  # A user's "</s>" is text.
        self.spelling = cache(self._spelling)

    def ids(self, text: str, *, ended: bool = True) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=ended).ids)

    def text(self, ids: Sequence[int]) -> str:
        return " ".join(self.tokenizer.decode(ids, skip_special_tokens=False).split())

    def _spelling(self, character: str) -> str:
        """Return the nearest text that the network can write back: the character, `n` for `ñ`, or nothing."""
        if character.isspace() or self._spells(character):
            return character
        return "".join(filter(self._spells, normalize("NFKD", character)))

    def _spells(self, character: str) -> bool:
        return character.isprintable() and self.text(self.ids(character, ended=False)) == character
