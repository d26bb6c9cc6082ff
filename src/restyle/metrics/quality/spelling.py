"""Giving a text one spelling, so that typed text and a corpus's lower-case tokens score alike."""

import regex

from restyle.text.tokens import Tokenizer

_TOKENIZER = Tokenizer()
_MASKED_NUMBER = regex.compile(r"\b(?:_num_|num_num|num_extend)\b", regex.IGNORECASE)
_SPACED_APOSTROPHE = regex.compile(r"(?<=\w) ?['’] ?(?=(?:t|s|m|d|re|ve|ll)\b)", regex.IGNORECASE)
_LOST_APOSTROPHE = regex.compile(
    r"(?<=\wn) (?=t(?: |$))|(?<=[a-z]) (?=(?:s|re|ve|ll)(?: |$))|(?<=\b(?:i|you|s?he|we|they)) (?=[md](?: |$))"
)
_QUOTE = regex.compile(r"``|''|[“”]")
_QUOTED = regex.compile(r'" ?([^"]*?) ?"')
_SPACED_MARKS = regex.compile(r"(?<=[.!?]) (?=[.!?])")
_CAPITAL = regex.compile(r"(?<=^\W*|[.!?] )\p{Ll}|\bi\b(?!\.\w)")
_OPEN_END = regex.compile(r"(?<=[\p{L}\p{N}])$")
_TOKENIZED = regex.compile(r" [.!?]+$| , | n't\b| '[a-z]{1,2}\b")


def typed(text: str) -> str:
    """Return `text` with its own case, and spaced as people type."""
    text = " ".join(text.encode(errors="replace").decode().split())
    text = _SPACED_APOSTROPHE.sub("'", _MASKED_NUMBER.sub("2", text))
    text = _TOKENIZER.detokenize(_QUOTE.sub('"', _LOST_APOSTROPHE.sub("'", text)))
    return str(_QUOTED.sub(r'"\1"', _SPACED_MARKS.sub("", text)))


def plain(text: str) -> str:
    """Return `text` with none of its own case or spacing. It starts with a capital and ends with a mark."""
    text = typed(_TOKENIZER.normalize(typed(text)))
    return str(_OPEN_END.sub(".", _CAPITAL.sub(lambda letter: letter[0].upper(), text)))


def is_tokenized(text: str) -> bool:
    """Return whether `text` has no capital, and a space before its last mark or a clitic, as a corpus writes it."""
    return text == text.lower() and bool(_TOKENIZED.search(text))


def masks_numbers(text: str) -> bool:
    """Return whether a corpus has put a placeholder for a number in `text`."""
    return bool(_MASKED_NUMBER.search(text))
