"""One pass of an encoder over a text, which all four columns draw on.

The text is first given one spelling, so that typed text and a corpus's lower-case tokens score alike.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from restyle.metrics.quality.network import Floats, OnnxEncoder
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
    """Return `text` with its own case, and spaced as people type."""
    text = _SPACED_APOSTROPHE.sub("'", _MASKED_NUMBER.sub("2", " ".join(text.split())))
    text = _TOKENIZER.detokenize(_QUOTE.sub('"', _LOST_APOSTROPHE.sub("'", text)))
    return str(_QUOTED.sub(r'"\1"', _SPACED_MARKS.sub("", text)))


def plain(text: str) -> str:
    """Return `text` with none of its own case or spacing. It starts with a capital and ends with a mark."""
    text = typed(_TOKENIZER.normalize(typed(text.encode(errors="replace").decode())))
    return str(_OPEN_END.sub(".", _CAPITAL.sub(lambda letter: letter[0].upper(), text)))


def word_spans(text: str) -> list[tuple[int, int]]:
    """Return where each word or number starts and ends."""
    return [match.span() for match in _WORD.finditer(text)]


def is_tokenized(text: str) -> bool:
    """Return whether `text` has no capital, and a space before its last mark or a clitic, as a corpus writes it."""
    return text == text.lower() and bool(_TOKENIZED.search(text))


def masks_numbers(text: str) -> bool:
    """Return whether a corpus has put a placeholder for a number in `text`."""
    return bool(_MASKED_NUMBER.search(text))


LAYERS = (4, 8, 10)
"""Early states tell most about register, middle ones about which words match, and late ones about faults."""
_COMMON, _RARE = 250, 2000
"""The reader's vocabulary is sorted by frequency. Its words start after the first number, and are rare this far on."""


class EncodedText(NamedTuple):
    text: str
    ids: list[int]
    register: Floats
    """[width]: the mean of the early states."""
    tokens: Floats
    """[tokens, width]: the late states."""
    spans: list[tuple[int, int]]
    middle: Floats
    """[words, width], of unit length."""
    late: Floats
    """These are the states of a late layer, as [words, width]."""
    rarity: Floats
    """[words]: from 0.1 for `the` to 1 for a word that says much."""

    @property
    def words(self) -> list[str]:
        return [self.text[start:end].lower() for start, end in self.spans]


def encode_texts(network: OnnxEncoder, texts: Sequence[str]) -> list[EncodedText]:
    """Encode each text. Words beyond the network's last token are left out."""
    encodings = network.encode(texts)
    parts = zip(texts, encodings, network.states(encodings), strict=True)
    return [encoded_text(text, encoding.ids, encoding.offsets, states) for text, encoding, states in parts]


def encoded_text(text: str, ids: list[int], offsets: list[tuple[int, int]], states: Floats) -> EncodedText:
    starts, ends = np.array(offsets).T
    spans = [(start, end) for start, end in word_spans(text) if ((starts < end) & (ends > start)).any()]
    pieces = np.array([(starts < end) & (ends > start) for start, end in spans], np.float32).reshape(-1, len(ids))
    early, middle, late = states
    means = pieces / pieces.sum(axis=1, keepdims=True)
    middle = means @ middle
    rank = (pieces * ids).max(axis=1) - _COMMON
    rarity = (np.log(rank.clip(min=12)) / np.log(_RARE)).clip(max=1) ** 2
    middle /= np.linalg.norm(middle, axis=1, keepdims=True)
    return EncodedText(text, ids, early.mean(axis=0), late.copy(), spans, middle, means @ late, rarity)
