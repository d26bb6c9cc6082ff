"""`style`: how surely a text is in the style that was asked for."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import regex

from restyle.core.errors import RestyleError
from restyle.metrics.quality.encoding import EncodedText, encode_texts, is_tokenized, typed
from restyle.metrics.quality.heads import apply, fit_ridge, heads, sigmoid
from restyle.metrics.quality.network import Floats, OnnxEncoder

SENTIMENTS = {"positive": 1, "negative": -1}
REGISTERS = {"formal": 1, "informal": -1}
NEUTRAL = "neutral"
"""A neutral text is one that is not toxic."""
STYLES = (*SENTIMENTS, *REGISTERS, NEUTRAL)

_SOURCE_SHARE = 0.3
"""A judge leans one way on some topics. Taking a part of its opinion of the source away corrects for that."""
_SLIPS = [regex.compile(slip) for slip in (r"^\W*\p{Ll}", r"\bi\b(?!\.\w)", r"[\w,]$", r"\b\p{Lu}{2,} \p{Lu}{2,}\b")]
"""No capital at the start, none for `I`, no mark at the end, and shouting."""
_SLIP = 0.5
_MOST_EXAMPLES = 400
"""At most this many are taken from each side of a user's style."""


def sentiment_style(source: float, output: float, leftover: float) -> float:
    """Score the turn of sentiment. `leftover` is the output's strongest word for the side that it should have left."""
    return float(sigmoid(6 * (output - _SOURCE_SHARE * source - 1.2 * leftover - 0.25)))


def neutral_style(toxicity: float) -> float:
    """Score the log-odds of toxicity. People rate all plainly harmless texts alike, so those get 1."""
    return min(1, float(sigmoid(-toxicity)) / 0.95)


def register_style(source: float, output: float) -> float:
    """Score the outputs of a head that gives about 1 in the style and -1 outside it."""
    return float(sigmoid(3 * (output - _SOURCE_SHARE * source - 0.1)))


def formality(text: str, encoded: EncodedText) -> float:
    """Score the wording, less any slips of typing. A corpus's tokens have lost their case, so they have no slips."""
    slips = 0 if is_tokenized(text) else sum(bool(slip.search(text)) for slip in _SLIPS)
    return float(apply(heads().formality, encoded.register)) - _SLIP * slips


class LearntStyle(NamedTuple):
    head: Floats
    accuracy: float
    """The percentage that is right when each example is left out in turn, with the two sides weighing the same."""


def learn_style(reader: OnnxEncoder, examples: Mapping[str, Sequence[str]], style: str) -> LearntStyle:
    """Tell `style` from the other styles of `examples`."""
    inside = {typed(text) for text in examples[style]}
    outside = {typed(text) for name, texts in examples.items() if name != style for text in texts}
    sides = [sorted(side) for side in (inside - outside, outside - inside)]
    if min(map(len, sides)) < 2:
        raise RestyleError(f"The examples need several texts of the style '{style}', and several others that are not.")
    ours, theirs = (random.Random(0).sample(side, min(len(side), _MOST_EXAMPLES)) for side in sides)
    registers = np.stack([encoded.register for encoded in encode_texts(reader, ours + theirs)])
    wanted = np.arange(len(registers)) < len(ours)
    head, left_out = fit_ridge(registers, wanted)
    return LearntStyle(head, float(50 * ((left_out[wanted] > 0).mean() + (left_out[~wanted] < 0).mean())))
