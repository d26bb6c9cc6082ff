"""Where in a sentence the evidence for its style lies, for one direction of transfer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from restyle.methods.edit.lexicon import REVERSED, Lexicon, governors, pair_features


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
            name: (weights[target] - weights[source])
            * min(trust.get(word, trust[""]) for word in name.removeprefix(REVERSED).split())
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
