"""Where in a sentence the evidence for its style lies, for one direction of transfer."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress, count, pairwise
from sys import intern
from typing import NamedTuple

from restyle.core.schema import Schema

REVERSED = "¬"
"""Marks the feature of a word that a reverser governs."""
REACH = 4
_WEIGHTLESS: tuple[float, dict[str, float]] = (0.0, {})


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
    result = [-1] * len(words)
    for governor in compress(count(), map(reversers.__contains__, words)):
        for place, word in enumerate(words[governor + 1 : governor + 1 + REACH], governor + 1):
            if word in reversers or not word[0].isalnum():
                break
            result[place] = governor
            if word in polar:
                break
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
    against: Mapping[int, float]
    """Evidence for the source style, by place. A reverser holds that of the words that it governs."""
    governors: list[int]


class _Against(Mapping[int, float]):
    """Each place's evidence, added up when it is asked for."""

    def __init__(self, own: list[float], pairs: list[float], governed: list[int]) -> None:
        self._own, self._pairs, self._governed = own, pairs, governed

    def __getitem__(self, place: int) -> float:
        own, pairs, governed = self._own, self._pairs, self._governed
        if not 0 <= place < len(own) or governed[place] >= 0:
            raise KeyError(place)
        total, later = -own[place] - (pairs[place] + pairs[place + 1]) / 2, place + 1
        while later < len(own) and governed[later] == place:
            total -= own[later] + (pairs[later] + pairs[later + 1]) / 2
            later += 1
        return total

    def __iter__(self) -> Iterator[int]:
        return (place for place, governor in enumerate(self._governed) if governor < 0)

    def __len__(self) -> int:
        return self._governed.count(-1)


class Evidence:
    """The lexicon's weights from the style `source` to the style `target`. `trust` discounts words of a subject."""

    def __init__(self, lexicon: Lexicon, trust: Mapping[str, float], source: int, target: int) -> None:
        self.reversers, self._polar = frozenset(lexicon.reversers), frozenset(lexicon.polar)
        self._bias = lexicon.bias[target] - lexicon.bias[source]
        self._weights = {name: weights[target] - weights[source] for name, weights in lexicon.weights.items()}
        if trust != {"": 1.0}:
            self._weights = {name: weight * trusted(name, trust) for name, weight in self._weights.items()}
        # By word: its weight, and the weight of each pair that it ends. Interned words are compared by address.
        self._entries: dict[str, tuple[float, dict[str, float]]] = {}
        for name, weight in self._weights.items():
            first, _, word = name.rpartition(" ")
            _, pairs = self._entries.setdefault(intern(word), (self.weight(word), {}))
            if first:
                pairs[intern(first)] = weight

    def weight(self, word: str) -> float:
        """How hard the word, on its own, pulls toward the target style."""
        return self._weights.get(word, 0.0)

    def read(self, words: Sequence[str]) -> Reading:
        margin, own, pairs, governed = self._weigh(words)
        against = {}
        for place, governor in enumerate(governed):
            if governor < 0:
                against[place] = -own[place] - (pairs[place] + pairs[place + 1]) / 2
            else:
                against[governor] -= own[place] + (pairs[place] + pairs[place + 1]) / 2
        return Reading(margin, against, governed)

    def skim(self, words: Sequence[str]) -> Reading:
        """As `read`, and quicker where few places will be looked at."""
        margin, own, pairs, governed = self._weigh(words)
        return Reading(margin, _Against(own, pairs, governed), governed)

    def margin_after(self, words: list[str], margin: float, start: int, end: int, new: Sequence[str]) -> float:
        """What the `margin` of `words` becomes once `new` replaces those from `start` up to `end`."""
        before, after = words[start - 1] if start else "^", words[end] if end < len(words) else "$"
        near = words[start - REACH if start > REACH else 0 : end]
        if self.reversers.isdisjoint(near) and self.reversers.isdisjoint(new):
            return margin + self._between(before, new, after) - self._between(before, words[start:end], after)
        return self._weigh([*words[:start], *new, *words[end:]])[0]

    def _between(self, before: str, words: Sequence[str], after: str) -> float:
        """The weight of words that no reverser reaches, and of the pairs that they are in."""
        total, entries = 0.0, self._entries
        for word in words:
            weight, pairs = entries.get(word, _WEIGHTLESS)
            total, before = total + weight + pairs.get(before, 0.0), word
        return total + entries.get(after, _WEIGHTLESS)[1].get(before, 0.0)

    def _weigh(self, words: Sequence[str]) -> tuple[float, list[float], list[float], list[int]]:
        """The margin, each word's weight where it stands, the weights of `pair_features`, and the governors."""
        own, pairs, entries, before = [], [], self._entries, "^"
        for word in words:
            weight, ended = entries.get(word, _WEIGHTLESS)
            own.append(weight)
            pairs.append(ended.get(before, 0.0))
            before = word
        pairs.append(entries.get("$", _WEIGHTLESS)[1].get(before, 0.0))
        if self.reversers.isdisjoint(words):
            governed = [-1] * len(words)
        else:
            governed = governors(words, self.reversers, self._polar)
            for place, governor in enumerate(governed):
                if governor >= 0:
                    # A word that was seldom seen reversed is taken to mean a little of its opposite.
                    own[place] = self._weights.get(REVERSED + words[place]) or -0.3 * own[place]
        return sum(own, self._bias + sum(pairs)), own, pairs, governed
