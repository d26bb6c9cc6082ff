"""Comparing a model's whole rewrite with its source, to find the changes to make in the text as it was typed."""

from bisect import bisect_left
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, groupby, pairwise
from unicodedata import normalize

import regex

from restyle.text.edits import Change, Edit, apply_changes, changes_to_text
from restyle.text.tokens import UNSPACED, Tokenizer, unspaced_words
from restyle.text.units import is_fact, split_units, unit_words

_PIECE = regex.compile(rf"(?:(?!{UNSPACED})\w)+(?:['’]\w+)?|\s+|\X")
_BETWEEN_CLAUSES = regex.compile(r"[,;:] |[，；、]|\b(?:and|but)\b")
_SYMBOL = regex.compile(r"[\p{So}<>{}]|(?<![\w+-])[-+−](?=\p{Sc}?\d)")


def readable(text: str, tokenizer: Tokenizer, lowercase: bool) -> str:
    """Space lower-case text as people write, which is what a pretrained network has seen."""
    return tokenizer.detokenize(tokenizer.normalize(text)) if lowercase else " ".join(normalize("NFC", text).split())


def keeps_facts(source: str, rewrite: str) -> bool:
    """Return whether both have the same numbers, prices, addresses, placeholders and symbols, in the same order."""
    ours, theirs = (
        [*filter(is_fact, Tokenizer(characters=True).words(text)), *_SYMBOL.findall(text)] for text in (source, rewrite)
    )
    return ours == theirs


def clauses(text: str) -> list[str]:
    """Split the text at commas and conjunctions, or return nothing if it has only one part."""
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
    """Find the changes, by whole words, that turn one into the other. Two with only a space between are one.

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


_TREEBANK_QUOTES = {"``": '"', "''": '"'}
_CLOSING = regex.compile(r"[.,!?;:%)\]]+(?: |$)")
_NEEDS_A_GAP = regex.compile(r"[\w.,!?;:)\]]\w")


def align(text: str, output: str, tokenizer: Tokenizer) -> list[Change]:
    """Find the model's changes. Words that it wrote again keep their case, their spacing and their digits."""
    units = split_units(text, tokenizer)
    old, new = (unit_words(line, tokenizer) for line in (tokenizer.normalize(text), output))
    steps = [step[1:] for step in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if step[0] != "equal"]
    numbers = (
        text[units[place].start : units[place].end]
        for start, end, _, _ in steps
        for place in range(start, end)
        if old[place] == tokenizer.number
    )
    edits = []
    for start, end, first, last in steps:
        # A placeholder takes a number that went from elsewhere, or is left out: no number is made up.
        words = (next(numbers, "") if word == tokenizer.number else word for word in new[first:last])
        edit = Edit(start, start, end, tuple(_TREEBANK_QUOTES.get(word, word) for word in words if word))
        if edit.words or start < end:
            edits.append(edit)
    return changes_to_text(text, units, edits)


def respace(text: str, change: Change, tokenizer: Tokenizer) -> Change:
    """Suit a change, which is spaced as for English words, to punctuation and to scripts without spaces."""
    start, end, new = change
    if new.isalpha():
        return change
    if text[start - 1 : start] == " " and _CLOSING.match(new):
        start -= 1
    before, after = text[start - 1 : start], text[end : end + 1]
    if not new and _NEEDS_A_GAP.fullmatch(before + after):
        new = " "
    spare = tokenizer.spare_spaces(before + new + text[end : end + 2])
    return Change(start, end, "".join(letter for place, letter in enumerate(new, len(before)) if place not in spare))


def around_breaks(sentence: str, changes: list[Change], breaks: Sequence[int]) -> list[Change] | None:
    """Return equal changes that leave the spaces at `breaks` alone, or None if there are too few words for that."""
    if not any(start <= place < end for start, end, _ in changes for place in breaks):
        return changes
    rewrite = apply_changes(sentence, changes)
    spaces = [place for place, letter in enumerate(rewrite) if letter == " " and 0 < place < len(rewrite) - 1]
    if len(spaces) < len(breaks):
        return None
    chosen = [-1]
    for done, place in enumerate(breaks):
        nearest = bisect_left(spaces, _moved(place, changes))
        chosen.append(min(max(nearest, chosen[-1] + 1), len(spaces) - len(breaks) + done))
    old, new = [-1, *breaks, len(sentence)], [-1, *(spaces[index] for index in chosen[1:]), len(rewrite)]
    return [
        Change(first + 1 + start, first + 1 + end, text)
        for (first, last), (new_first, new_last) in zip(pairwise(old), pairwise(new), strict=True)
        for start, end, text in changes_between(sentence[first + 1 : last], rewrite[new_first + 1 : new_last])
    ]


def _moved(place: int, changes: Sequence[Change]) -> int:
    """Return where a place is after the changes. One inside a change stays as far into it, if there is room."""
    shift = 0
    for start, end, text in changes:
        if start <= place < end:
            return shift + start + min(place - start, len(text))
        shift += (len(text) - (end - start)) * (end <= place)
    return place + shift
