"""What is known of a rewrite, and the confidence that follows from it."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Literal, NamedTuple

import regex
from pydantic import Field

from restyle.core.params import Schema

Weights = dict[Literal["bias", "doubt", "share", "turned", "needed", "shortened", "added", "marks_only"], float]


class Calibration(Schema):
    """A logistic regression from what is known of a rewrite to its confidence. `RewriteFeatures` explains the terms."""

    weights: Weights = Field(default={"bias": 1.0, "doubt": -1.0, "turned": 0.5, "needed": 0.25})
    styles: dict[str, Weights] = Field(default_factory=dict)
    """Each target style adds its own to the shared weights."""


_SUREST = 1e-4


class RewriteFeatures(NamedTuple):
    """What is known of a rewrite."""

    doubt: float
    """The log of one plus the rewrite's negative log-likelihood, which is 0 where the network is certain."""
    share: float
    """The log of its share of the probability of all the rewrites that were offered."""
    turned: float
    """The log-odds that the network's check gives it."""
    needed: float
    """The log-odds that its source needed a change."""
    shortened: float
    """The log of 1 more than the number of words by which it is shorter than its source."""
    added: float
    """The same for the words that it has and its source lacks."""
    marks_only: float
    """1 if it changes only case and punctuation."""

    @classmethod
    def of(cls, source: str, rewrite: str, offers: dict[str, float], turned: float, needed: float) -> "RewriteFeatures":
        """Measure a rewrite. `offers` has each rewrite's log-probability. `turned` and `needed` are probabilities."""
        old, new = _words(source), _words(rewrite)
        own, best = offers[rewrite], max(offers.values())
        share = own - best - math.log(sum(math.exp(score - best) for score in offers.values()))
        shortened, added = _shortened(source, rewrite), math.log1p((new - old).total())
        return cls(math.log1p(-own), share, _log_odds(turned), _log_odds(needed), shortened, added, float(old == new))

    def confidence(self, calibration: Calibration, to: str) -> float:
        terms, weights = {"bias": 1.0, **self._asdict()}, (calibration.weights, calibration.styles.get(to, {}))
        total = sum(terms[name] * weight for some in weights for name, weight in some.items())
        return 0.5 + math.tanh(total / 2) / 2


def length_weights(pairs: Sequence[tuple[str, str]]) -> Weights:
    """Return the weights that favour a rewrite for changing its length the way that these pairs of one style do.

    A check that has seen few pairs hardly notices length. They are near 0 for a style that has nothing to do with it.
    """
    usual = fmean(_shortened(source, target) for source, target in pairs)
    slope = usual - fmean(_shortened(target, source) for source, target in pairs)
    return {"bias": round(-slope * usual, 4), "shortened": round(slope, 4)}


def _words(text: str) -> Counter[str]:
    return Counter(regex.findall(r"[\w']+", text.lower()))


def _shortened(source: str, rewrite: str) -> float:
    return math.log1p(max(0, _words(source).total() - _words(rewrite).total()))


def _log_odds(probability: float) -> float:
    probability = min(max(probability, _SUREST), 1 - _SUREST)
    return math.log(probability / (1 - probability))
