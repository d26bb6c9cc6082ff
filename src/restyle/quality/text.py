"""One spelling of a text for the judges, so that typed text and a corpus's lower-cased tokens score alike."""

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
_WORD = regex.compile(r"\w+(?:(?:'|(?<=\d)[.,:](?=\d))\w+)*")


def typed(text: str) -> str:
    """`text` with its own case, and spaced as people type."""
    text = _SPACED_APOSTROPHE.sub("'", _MASKED_NUMBER.sub("2", " ".join(text.split())))
    text = _TOKENIZER.detokenize(_QUOTE.sub('"', _LOST_APOSTROPHE.sub("'", text)))
    return str(_QUOTED.sub(r'"\1"', _SPACED_MARKS.sub("", text)))


def plain(text: str) -> str:
    """`text` with none of its own case or spacing. It starts with a capital and ends with a mark."""
    text = typed(_TOKENIZER.normalize(typed(text.encode(errors="replace").decode())))
    return str(_OPEN_END.sub(".", _CAPITAL.sub(lambda letter: letter[0].upper(), text)))


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word or number starts and ends."""
    return [match.span() for match in _WORD.finditer(text)]


def is_tokenized(text: str) -> bool:
    """Whether `text` has no capital, and a space before its last mark or a clitic, as a corpus writes it."""
    return text == text.lower() and bool(_TOKENIZED.search(text))


def masks_numbers(text: str) -> bool:
    """Whether a corpus has put a placeholder for a number in `text`."""
    return bool(_MASKED_NUMBER.search(text))
