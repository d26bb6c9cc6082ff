"""From a model that writes lower-case tokens to changes in the text as it was typed."""

from difflib import SequenceMatcher

import regex

from restyle.rewriting.edits import Change, Edit, changes_to_text
from restyle.rewriting.units import split_units, unit_words
from restyle.text.tokens import Tokenizer

_TREEBANK_QUOTES = {"``": '"', "''": '"'}
_CLOSING = regex.compile(r"[.,!?;:%)\]]+(?: |$)")
_NEEDS_A_GAP = regex.compile(r"[\w.,!?;:)\]]\w")


def align(text: str, output: str, tokenizer: Tokenizer) -> list[Change]:
    """The words that the model wrote again keep their case, their spacing and, for numbers, their digits."""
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
    """A change is spaced as for English words. This suits it to punctuation, and to scripts without spaces."""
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
