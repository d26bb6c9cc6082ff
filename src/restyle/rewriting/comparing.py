"""Comparing a rewrite with its source, and the form in which the networks read text."""

from difflib import SequenceMatcher
from itertools import accumulate, groupby
from unicodedata import normalize

import regex

from restyle.rewriting.edits import Change
from restyle.rewriting.units import is_fact
from restyle.text.tokens import UNSPACED, Tokenizer, unspaced_words

_PIECE = regex.compile(rf"(?:(?!{UNSPACED})\w)+(?:['’]\w+)?|\s+|\X")
_BETWEEN_CLAUSES = regex.compile(r"[,;:] |[，；、]|\b(?:and|but)\b")
_SYMBOL = regex.compile(r"[\p{So}<>{}]|(?<![\w+-])[-+−](?=\p{Sc}?\d)")


def readable(text: str, tokenizer: Tokenizer, lowercase: bool) -> str:
    """Lower-case text is spaced as people write, which is what a pretrained network has seen."""
    return tokenizer.detokenize(tokenizer.normalize(text)) if lowercase else " ".join(normalize("NFC", text).split())


def keeps_facts(source: str, rewrite: str) -> bool:
    """Whether both have the same numbers, prices, addresses, placeholders and symbols, in the same order."""
    ours, theirs = (
        [*filter(is_fact, Tokenizer(characters=True).words(text)), *_SYMBOL.findall(text)] for text in (source, rewrite)
    )
    return ours == theirs


def clauses(text: str) -> list[str]:
    """Its parts between commas and conjunctions, or none if it has only one."""
    parts = [part.strip() for part in _BETWEEN_CLAUSES.split(text) if any(map(str.isalpha, part))]
    return parts if len(parts) > 1 else []


def overlap(source: str, rewrite: str) -> float:
    return SequenceMatcher(None, source.lower(), rewrite.lower(), autojunk=False).ratio()


def _pieces(text: str, dictionary: bool) -> list[str]:
    pieces = list[str]()
    for unspaced, run in groupby(_PIECE.findall(text), lambda piece: dictionary and bool(regex.match(UNSPACED, piece))):
        own = list(run)
        pieces += unspaced_words("".join(own)) if unspaced else own
    return pieces


def changes_between(source: str, rewrite: str, *, dictionary: bool = False) -> list[Change]:
    """The changes, by whole words, that turn one into the other exactly. Two with only a space between are one.

    Without `dictionary`, each character of a script without spaces counts as a word.
    """
    old, new = _pieces(source, dictionary), _pieces(rewrite, dictionary)
    starts, changes = [0, *accumulate(map(len, old))], list[Change]()
    old = [normalize("NFC", piece) for piece in old]  # An accent stays as it was saved.
    for kind, first, last, new_first, new_last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind != "equal":
            start, text = starts[first], "".join(new[new_first:new_last])
            if changes and source[changes[-1].end : start].isspace():
                earlier = changes.pop()
                start, text = earlier.start, earlier.text + source[earlier.end : start] + text
            changes.append(Change(start, starts[last], text))
    return changes
