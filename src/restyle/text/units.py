"""The units that edits work on, and which of them must not be touched."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import compress, count, pairwise
from typing import NamedTuple

import regex

from restyle.text.tokens import Tokenizer, WordMemory

OPAQUE = "<unk>"
"""Stands in for a name, so that the Great of Great Wall is not read as praise."""

_CLITICS = {"n't", "'s", "'m", "'d", "'re", "'ve", "'ll"}
_BARE_CLITICS = {"s", "m", "d", "re", "ve", "ll"}
_ENDINGS = _CLITICS | _BARE_CLITICS | {"t"}
_IRREGULAR_STEMS = {"can't": "can", "won't": "will", "shan't": "shall", "ain't": None}
_FACT = regex.compile(r"[\p{N}\p{Sc}%@#_]|://|\w\.\w")
_FACTS = WordMemory(lambda word: bool(_FACT.search(word)))
_PLAIN_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['-][\p{L}\p{M}]+)*")
_PLAIN_WORDS = WordMemory(lambda word: bool(_PLAIN_WORD.fullmatch(word)) and word not in _CLITICS)


class Unit(NamedTuple):
    """A token, except that a contraction is one unit, so no edit can leave half of one."""

    word: str
    start: int
    end: int
    protected: bool


class Units:
    """A sentence's units, kept as a list for each field. Few of them are ever needed whole."""

    __slots__ = ("ends", "protected", "starts", "words")

    def __init__(self, words: list[str], starts: list[int], ends: list[int], protected: list[bool]) -> None:
        self.words, self.starts, self.ends, self.protected = words, starts, ends, protected

    @classmethod
    def split(cls, text: str, tokenizer: Tokenizer) -> "Units":
        """Split the text, and protect numbers, prices, times, addresses, the corpus's placeholders and names."""
        words, starts, ends = tokenizer.columns(text)
        protected = list(map(_FACTS.__getitem__, words))
        if not _ENDINGS.isdisjoint(words):
            place = 1
            while place < len(words):
                if words[place] in _ENDINGS and (suffix := _contracted(words[place - 1], words[place], tokenizer)):
                    words[place - 1] += suffix
                    del words[place], starts[place], ends[place - 1], protected[place]
                else:
                    place += 1
        # A capital at the very start makes no name.
        if (rest := text[1:]) != rest.lower():
            for place in _names([text[start:end] for start, end in zip(starts, ends, strict=True)]):
                words[place], protected[place] = OPAQUE, True
        return cls(words, starts, ends, protected)

    @classmethod
    def of(cls, units: "AnyUnits") -> "Units":
        if isinstance(units, Units):
            return units
        return cls(*([unit[field] for unit in units] for field in range(len(Unit._fields))))  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, place: int) -> Unit:
        return Unit(self.words[place], self.starts[place], self.ends[place], self.protected[place])

    def as_list(self) -> list[Unit]:
        return list(map(Unit, self.words, self.starts, self.ends, self.protected))

    def protect_quantities(self, text: str, measures: Collection[str]) -> None:
        """Also protect the measure after a number, or else a capitalised word that it labels, as in `Gate 12`."""
        words, starts, ends, protected = self.words, self.starts, self.ends, self.protected
        for place in [place for place in compress(count(), protected) if is_fact(words[place])]:
            if place + 1 < len(words) and words[place + 1] in measures:
                protected[place + 1] = True
            elif place and text[starts[place] : ends[place]].isdigit():
                protected[place - 1] |= text[starts[place - 1] : ends[place - 1]].istitle()


AnyUnits = Units | Sequence[Unit]


def split_units(text: str, tokenizer: Tokenizer) -> list[Unit]:
    """Return `Units.split` as a list."""
    return Units.split(text, tokenizer).as_list()


def find_measures(sentences: Iterable[Sequence[str]]) -> list[str]:
    """Return the words that follow a number in at least a tenth of their uses, and more than once."""
    seen, counted = Counter[str](), Counter[str]()
    for words in sentences:
        seen.update(words)
        counted.update(word for before, word in pairwise(words) if is_fact(before))
    return sorted(word for word, uses in counted.items() if uses >= max(2, seen[word] / 10) and is_plain_word(word))


def unit_words(line: str, tokenizer: Tokenizer) -> list[str]:
    """Return the words of `split_units`, more quickly, for a line that is normalised already."""
    words: list[str] = []
    for word in line.split():
        if word in _ENDINGS and words and (suffix := _contracted(words[-1], word, tokenizer)):
            words[-1] += suffix
        else:
            words.append(word)
    return words


def is_fact(word: str) -> bool:
    """Return whether it is, or is part of, a number, price, time, address or placeholder."""
    return _FACTS[word]


def is_contracted_negation(word: str) -> bool:
    """Return whether it ends in n't, or is the word that n't stands for."""
    return word.endswith("n't") or word == "not"


def is_plain_word(word: str) -> bool:
    """Return whether an edit may write it: letters, and no number, placeholder or stray clitic."""
    return _PLAIN_WORDS[word]


def uncontracted(word: str) -> str | None:
    """Return the verb of a contraction in n't: `will` for `won't`."""
    return _IRREGULAR_STEMS.get(word, word.removesuffix("n't")) or None if word.endswith("n't") else None


def _contracted(previous: str, word: str, tokenizer: Tokenizer) -> str | None:
    if not previous[-1].isalnum():
        return None
    if word in _CLITICS:
        return word
    bare = word in _BARE_CLITICS or (word == "t" and previous.endswith("n"))
    return f"'{word}" if bare and not tokenizer.apostrophes else None


def _names(typed: list[str]) -> list[int]:
    """Find capitalised words inside a sentence, and a first word that one of them follows. SHOUTING is no name."""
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
