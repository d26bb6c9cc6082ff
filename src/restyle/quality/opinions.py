"""Which words carry a text's sentiment, and which way."""

from typing import NamedTuple

import numpy as np

from restyle.quality.heads import apply, heads, sigmoid
from restyle.quality.network import Floats
from restyle.quality.reading import Reading

_DOUBT = 0.2
"""The weight of no opinion, which keeps a text with no word of opinion near 0."""


class Opinions(NamedTuple):
    strength: Floats
    """For each word, from 0 to 1. A number is a fact, and has none."""
    polarity: Floats
    """For each word, from -1 to 1."""

    @property
    def sentiment(self) -> float:
        """From -1 to 1."""
        return float(self.strength @ self.polarity / (self.strength.sum() + _DOUBT))

    def strongest(self, sign: int) -> float:
        """How much the most positive word, or with -1 the most negative, says so."""
        return float((sign * self.strength * self.polarity).max(initial=0))


def opinions(reading: Reading) -> Opinions:
    lettered = np.array([not word[0].isdigit() for word in reading.words], dtype=bool)
    strength = sigmoid(apply(heads().opinion, reading.late)) * lettered
    return Opinions(strength, np.tanh(apply(heads().polarity, reading.late) / 2))
