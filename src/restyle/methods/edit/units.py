"""The units that edits work on, and which of them must not be touched."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from restyle.text.tokens import Tokenizer

OPAQUE = "<unk>"
"""Stands in for a name, so that the Great of Great Wall is not read as praise."""

_CLITICS = {"n't", "'s", "'m", "'d", "'re", "'ve", "'ll"}
_BARE_CLITICS = {"s", "m", "d", "re", "ve", "ll"}
_IRREGULAR_STEMS = {"can't": "can", "won't": "will", "shan't": "shall", "ain't": None}
_FACT = regex.compile(r"[\p{N}\p{Sc}%@#_]|://|\w\.\w")
_PLAIN_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['-][\p{L}\p{M}]+)*")


class Unit(NamedTuple):
    """A token, except that a contraction is one unit, so no edit can leave half of one."""

    word: str
    start: int
    end: int
    protected: bool


def split_units(text: str, tokenizer: Tokenizer) -> list[Unit]:
    """Numbers, prices, times, addresses, the corpus's placeholders and names are protected."""
    units: list[Unit] = []
    for word, start, end in tokenizer.tokens(text):
        if units and (suffix := _contracted(units[-1].word, word, tokenizer)):
            units[-1] = units[-1]._replace(word=units[-1].word + suffix, end=end)
        else:
            units.append(Unit(word, start, end, is_fact(word)))
    if text != text.lower():
        for index in _names(text, units):
            units[index] = units[index]._replace(word=OPAQUE, protected=True)
    return units


def find_measures(sentences: Iterable[Sequence[str]]) -> list[str]:
    """The words that follow a number in at least a tenth of their uses, and more than once."""
    seen, counted = Counter[str](), Counter[str]()
    for words in sentences:
        seen.update(words)
        counted.update(word for before, word in pairwise(words) if is_fact(before))
    return sorted(word for word, count in counted.items() if count >= max(2, seen[word] / 10) and is_plain_word(word))


def protect_quantities(text: str, units: list[Unit], measures: Collection[str]) -> list[Unit]:
    """Also protect the measure after a number, or else a capitalised word that the number labels, as in `Gate 12`."""
    units = list(units)
    for place in [place for place, unit in enumerate(units) if unit.protected and is_fact(unit.word)]:
        if place + 1 < len(units) and units[place + 1].word in measures:
            units[place + 1] = units[place + 1]._replace(protected=True)
        elif place and text[units[place].start : units[place].end].isdigit():
            before = units[place - 1]
            units[place - 1] = before._replace(protected=before.protected or text[before.start : before.end].istitle())
    return units


def unit_words(line: str, tokenizer: Tokenizer) -> list[str]:
    """The words of `split_units`, more quickly, for a line that is normalised already."""
    words: list[str] = []
    for word in line.split():
        if words and (suffix := _contracted(words[-1], word, tokenizer)):
            words[-1] += suffix
        else:
            words.append(word)
    return words


def is_fact(word: str) -> bool:
    """Whether it is, or is part of, a number, price, time, address or placeholder."""
    return bool(_FACT.search(word))


def is_contracted_negation(word: str) -> bool:
    """Whether it ends in n't, or is the word that n't stands for."""
    return word.endswith("n't") or word == "not"


def is_plain_word(word: str) -> bool:
    """Whether an edit may write it: letters, and no number, placeholder or stray clitic."""
    return bool(_PLAIN_WORD.fullmatch(word)) and word not in _CLITICS


def uncontracted(word: str) -> str | None:
    """The verb of a contraction in n't: `will` for `won't`."""
    return _IRREGULAR_STEMS.get(word, word.removesuffix("n't")) or None if word.endswith("n't") else None


def _contracted(previous: str, word: str, tokenizer: Tokenizer) -> str | None:
    if len(word) > 3 or not previous[-1].isalnum():
        return None
    if word in _CLITICS:
        return word
    bare = word in _BARE_CLITICS or (word == "t" and previous.endswith("n"))
    return f"'{word}" if bare and not tokenizer.apostrophes else None


def _names(text: str, units: list[Unit]) -> list[int]:
    """Capitalised words inside a sentence, and a first word that one of them follows. SHOUTING is no name."""
    typed = [text[unit.start : unit.end] for unit in units]
    capitalised = [word[0].isupper() and not word.isupper() and word[1] not in "'’" for word in typed]
    words = [index for index, word in enumerate(typed) if word[0].isalpha()]
    if len(words) > 3 and not any(typed[index][0].islower() for index in words):
        return []  # Title Case Says Nothing About Names.
    names, opening = [], True
    for index, word in enumerate(typed):
        followed = index + 1 < len(typed) and capitalised[index + 1]
        if capitalised[index] and (not opening or followed):
            names.append(index)
        opening = word[0] in ".!?…" or (opening and not word[0].isalnum())
    return names
