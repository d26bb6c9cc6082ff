"""Where in a sentence the evidence for its style lies, by a lexicon of weights, and checking edits against it."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import compress, count, pairwise
from pathlib import Path
from sys import intern
from typing import NamedTuple

from restyle.core.params import Schema
from restyle.text.units import AnyUnits, Units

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
    """Return the place of the reverser that reaches each word, or -1. A polar word or a mark ends its reach."""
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
    """Return the feature before each word, and the one after the last."""
    return list(map(" ".join, pairwise(["^", *words, "$"])))


def trusted(feature: str, trust: Mapping[str, float]) -> float:
    """Return how much of a feature's weight counts as style. The key "" is for every word not in `trust`."""
    return min(trust.get(word, trust[""]) for word in feature.removeprefix(REVERSED).split())


class StyleMargin(NamedTuple):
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
        """Return how hard the word, on its own, pulls toward the target style."""
        return self._weights.get(word, 0.0)

    def read(self, words: Sequence[str]) -> StyleMargin:
        margin, own, pairs, governed = self._weigh(words)
        against = {}
        for place, governor in enumerate(governed):
            if governor < 0:
                against[place] = -own[place] - (pairs[place] + pairs[place + 1]) / 2
            else:
                against[governor] -= own[place] + (pairs[place] + pairs[place + 1]) / 2
        return StyleMargin(margin, against, governed)

    def skim(self, words: Sequence[str]) -> StyleMargin:
        """Return what `read` does, but sooner where few places will be looked at."""
        margin, own, pairs, governed = self._weigh(words)
        return StyleMargin(margin, _Against(own, pairs, governed), governed)

    def margin_after(self, words: list[str], margin: float, start: int, end: int, new: Sequence[str]) -> float:
        """Return what the `margin` of `words` becomes once `new` replaces those from `start` up to `end`."""
        before, after = words[start - 1] if start else "^", words[end] if end < len(words) else "$"
        near = words[start - REACH if start > REACH else 0 : end]
        if self.reversers.isdisjoint(near) and self.reversers.isdisjoint(new):
            return margin + self._between(before, new, after) - self._between(before, words[start:end], after)
        return self._weigh([*words[:start], *new, *words[end:]])[0]

    def _between(self, before: str, words: Sequence[str], after: str) -> float:
        """Return the weight of words that no reverser reaches, and of the pairs that they are in."""
        total, entries = 0.0, self._entries
        for word in words:
            weight, pairs = entries.get(word, _WEIGHTLESS)
            total, before = total + weight + pairs.get(before, 0.0), word
        return total + entries.get(after, _WEIGHTLESS)[1].get(before, 0.0)

    def _weigh(self, words: Sequence[str]) -> tuple[float, list[float], list[float], list[int]]:
        """Return the margin, each word's weight in its place, the weights of `pair_features`, and the governors."""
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


_FILE = "check.json"


class Limits(Schema):
    """The teacher's `EvidenceSettings` explain these limits, which are in nats."""

    required: float
    strong: float
    weakest: float
    safe_margin: float


class _Stored(Schema):
    limits: Limits
    lexicon: Lexicon


class LexiconCheck:
    """The lexicon is additive, so reading a candidate costs a few look-ups and no pass of the network."""

    def __init__(self, limits: Limits, lexicon: Lexicon) -> None:
        self.limits, self.lexicon = limits, lexicon
        self._toward = cache(self._evidence_toward)

    def read(self, units: AnyUnits, target: int) -> tuple[Evidence, StyleMargin] | None:
        """Read the sentence from its nearest other style. None means that it has too little style to change."""
        units, sources = Units.of(units), self._toward(target)
        words, required = units.words, self.limits.required
        evidence = min(sources, key=lambda source: source.skim(words).margin) if len(sources) > 1 else sources[0]
        reading = margin, against, governors = evidence.skim(words)
        found = None
        for place, protected in enumerate(units.protected):
            if governors[place] < 0 and not protected and (found := against[place]) - margin >= required:
                return evidence, reading
        return (evidence, reading) if found is None and -margin >= required else None

    def _evidence_toward(self, target: int) -> list[Evidence]:
        sources = [source for source in range(len(self.lexicon.bias)) if source != target]
        return [Evidence(self.lexicon, {"": 1.0}, source, target) for source in sources]

    def shortfall(self, margin: float) -> float:
        """Return -log σ(margin − safe_margin), which is near 0 once a sentence has safely turned."""
        return softplus(self.limits.safe_margin - margin)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(_Stored(limits=self.limits, lexicon=self.lexicon).model_dump_json(), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "LexiconCheck":
        stored = _Stored.model_validate_json((folder / _FILE).read_bytes())
        return cls(stored.limits, stored.lexicon)


def softplus(value: float) -> float:
    """Compute log(1 + exp(value)) without overflow."""
    return value + math.log1p(math.exp(-value)) if value > 0 else math.log1p(math.exp(value))
