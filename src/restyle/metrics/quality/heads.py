"""Linear heads on the encoder's states, which find words of opinion, and the broken spots that `fluency` counts."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from restyle.metrics.quality.encoding import EncodedText
from restyle.metrics.quality.network import Floats

HEADS_FILE = Path(__file__).with_name("heads.npz")
_RIDGE = 30


class Heads(NamedTuple):
    """Each is its weights, and then its bias."""

    fault: Floats
    """From a token: the log-odds that the sentence is broken there."""
    opinion: Floats
    """From a word: the log-odds that a person would change it to reverse the sentiment."""
    polarity: Floats
    """From such a word: the log-odds that it is on the positive side."""
    formality: Floats
    """From a text's register: about -1 for informal and 1 for formal."""


@cache
def heads() -> Heads:
    with np.load(HEADS_FILE) as arrays:
        return Heads(**arrays)


def apply(head: Floats, states: Floats) -> NDArray[Any]:
    return np.asarray(states @ head[:-1] + head[-1])


def sigmoid(logits: ArrayLike) -> NDArray[Any]:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits) / 2))


def fit_ridge(states: Floats, inside: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.float64]]:
    """Fit a head that gives 1 inside a class and -1 outside. Return each example's leave-one-out value too.

    The two sides weigh the same, however many examples each has.
    """
    wanted = np.where(inside, 1.0, -1.0)
    weights = len(inside) / (2 * np.where(inside, inside.sum(), (~inside).sum()))
    design = np.column_stack([states, np.ones(len(states))])
    penalty = np.diag([*[_RIDGE] * states.shape[1], 0])
    solver = np.linalg.solve(design.T @ (design * weights[:, None]) + penalty, design.T * weights)
    head, leverage = solver @ wanted, np.einsum("ij,ji->i", design, solver)
    return head.astype(np.float32), wanted - (wanted - design @ head) / (1 - leverage)


_DOUBT = 0.2
"""The weight of no opinion, which keeps a text with no word of opinion near 0."""


class Opinions(NamedTuple):
    strength: Floats
    """Each word's strength runs from 0 to 1. A number is a fact, and has none."""
    polarity: Floats
    """Each word's polarity runs from -1 to 1."""

    @property
    def sentiment(self) -> float:
        """The whole text's sentiment runs from -1 to 1."""
        return float(self.strength @ self.polarity / (self.strength.sum() + _DOUBT))

    def strongest(self, sign: int) -> float:
        """Return how much the most positive word, or with -1 the most negative, says so."""
        return float((sign * self.strength * self.polarity).max(initial=0))


def opinions(encoded: EncodedText) -> Opinions:
    lettered = np.array([not word[0].isdigit() for word in encoded.words], dtype=bool)
    strength = sigmoid(apply(heads().opinion, encoded.late)) * lettered
    return Opinions(strength, np.tanh(apply(heads().polarity, encoded.late) / 2))


_EXCUSE, _LENIENCY, _GAIN = 0.8, 0.4, 1.5


def fault(encoded: EncodedText) -> float:
    """Return the log-odds of a fault anywhere. Odds are summed over the tokens, since a mean would hide one spot."""
    return float(np.logaddexp.reduce(apply(heads().fault, encoded.tokens)))


def fluency(source_fault: float, output_fault: float) -> float:
    """Score fluency from 0 to 1. A source that is long, slangy or broken excuses most of as much in its output."""
    excused = _EXCUSE * np.logaddexp(0, source_fault + 1)
    return float(sigmoid(_GAIN * (_LENIENCY + excused - output_fault)))
