"""How likely it is that a person would keep a rewrite."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

from restyle.methods.compact.settings import Calibration

ENOUGH = 0.6
"""After a rewrite with this confidence, the next is not looked at."""
_SUREST = 1e-4


class Evidence(NamedTuple):
    """What is known of a rewrite."""

    doubt: float
    """The log of 1 less its log-probability, so 0 where the network is certain of it."""
    share: float
    """The log of its share of the probability of all the rewrites that were offered."""
    turned: float
    """The log-odds that it has the target style."""
    needed: float
    """The log-odds that its source needed a change."""
    shortened: float
    """The log of 1 more than the number of words by which it is shorter than its source."""
    marks_only: float
    """1 if it changes only case and punctuation."""

    @classmethod
    def of(cls, source: str, rewrite: str, offers: dict[str, float], turned: float, needed: float) -> "Evidence":
        """`offers` has each rewrite's log-probability. `turned` and `needed` are probabilities."""
        old, new = (Counter(regex.findall(r"[\w']+", text.lower())) for text in (source, rewrite))
        own, best = offers[rewrite], max(offers.values())
        share = own - best - math.log(sum(math.exp(score - best) for score in offers.values()))
        shortened = math.log1p(max(0, old.total() - new.total()))
        return cls(math.log1p(-own), share, _log_odds(turned), _log_odds(needed), shortened, float(old == new))

    def confidence(self, calibration: Calibration, to: str) -> float:
        terms, weights = {"bias": 1.0, **self._asdict()}, (calibration.weights, calibration.styles.get(to, {}))
        total = sum(terms[name] * weight for some in weights for name, weight in some.items())
        return 0.5 + math.tanh(total / 2) / 2


def _log_odds(probability: float) -> float:
    probability = min(max(probability, _SUREST), 1 - _SUREST)
    return math.log(probability / (1 - probability))


def chosen(confidences: Sequence[float]) -> int:
    """Of rewrites that come likeliest first: the place of the first with `ENOUGH`, or else of the surest."""
    return max(range(len(confidences)), key=lambda place: min(confidences[place], ENOUGH))
