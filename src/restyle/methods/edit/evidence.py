"""Where in a sentence the evidence for its style lies, for one direction of transfer."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from restyle.core.schema import Schema

REVERSED = "¬"
"""Marks the feature of a word that a reverser governs."""
REACH = 4


class Lexicon(Schema):
    polar: list[str]
    """The words that, alone, say most about a style."""
    reversers: list[str]
    """Words, such as `never`, after which a polar word stands for another style."""
    weights: dict[str, list[float]]
    """For each word, reversed word and pair of words, a weight for each style."""
    bias: list[float]


def governors(words: Sequence[str], reversers: Collection[str], polar: Collection[str]) -> list[int]:
    """For each word, the place of the reverser that reaches it, or -1. A polar word or a mark ends its reach."""
    result, governor = [], -1
    for place, word in enumerate(words):
        if word in reversers:
            result.append(-1)
            governor = place
        elif governor < 0 or place - governor > REACH or not word[0].isalnum():
            result.append(-1)
            governor = -1
        else:
            result.append(governor)
            if word in polar:
                governor = -1
    return result


def pair_features(words: Sequence[str]) -> list[str]:
    """The feature before each word, and the one after the last."""
    return list(map(" ".join, pairwise(["^", *words, "$"])))


def trusted(feature: str, trust: Mapping[str, float]) -> float:
    """How much of a feature's weight counts as style. The key "" is for every word that `trust` does not list."""
    return min(trust.get(word, trust[""]) for word in feature.removeprefix(REVERSED).split())


class Reading(NamedTuple):
    margin: float
    """The log odds of the target style."""
    against: dict[int, float]
    """Evidence for the source style, by place. A reverser holds that of the words that it governs."""
    governors: list[int]


class Evidence:
    """The lexicon's weights from the style `source` to the style `target`. `trust` discounts words of a subject."""

    def __init__(self, lexicon: Lexicon, trust: Mapping[str, float], source: int, target: int) -> None:
        self.reversers, self._polar = frozenset(lexicon.reversers), frozenset(lexicon.polar)
        self._bias = lexicon.bias[target] - lexicon.bias[source]
        self._weights = {
            name: (weights[target] - weights[source]) * trusted(name, trust)
            for name, weights in lexicon.weights.items()
        }

    def weight(self, word: str) -> float:
        """How hard the word, on its own, pulls toward the target style."""
        return self._weights.get(word, 0.0)

    def read(self, words: Sequence[str]) -> Reading:
        weight, governed = self._weights.get, governors(words, self.reversers, self._polar)
        pairs = [weight(name, 0.0) for name in pair_features(words)]
        margin, against = self._bias + sum(pairs), {}
        for place, word in enumerate(words):
            if (governor := governed[place]) < 0:
                own = weight(word, 0.0)
                against[place] = -own - (pairs[place] + pairs[place + 1]) / 2
            else:
                # A word that was seldom seen reversed is taken to mean a little of its opposite.
                own = weight(REVERSED + word) or -0.3 * weight(word, 0.0)
                against[governor] -= own + (pairs[place] + pairs[place + 1]) / 2
            margin += own
        return Reading(margin, against, governed)
