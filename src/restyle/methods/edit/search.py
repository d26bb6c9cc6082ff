"""The search for edits that carry one sentence from one style to another."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from restyle.methods.edit.evidence import Evidence, StyleMargin
from restyle.methods.edit.fitting import Fillers, fillers_between
from restyle.methods.edit.settings import SearchSettings
from restyle.text.edits import Edit, apply_edits, shifted
from restyle.text.units import is_plain_word, uncontracted

SPANS = [(0, 1), (-1, 1), (0, 2), (-1, 2), (-2, 1), (0, 0), (-1, -1)]
"""What an edit may replace, relative to its site. An empty span is an insertion."""
_NEAR_WORDS = 10


class Search:
    """One direction of transfer. `language` gives a line's log₁₀ probability in the target style."""

    def __init__(
        self,
        settings: SearchSettings,
        evidence: Evidence,
        language: Callable[[str], float],
        fillers: Fillers,
        vectors: Mapping[str, NDArray[np.float32]],
    ) -> None:
        self.settings, self.evidence, self.language, self.fillers, self.vectors = (
            settings,
            evidence,
            language,
            fillers,
            vectors,
        )
        self._pointed = [
            word for word in vectors if is_plain_word(word) and evidence.weight(word) >= settings.evidence.strong
        ]
        self._plain = [word for word in list(vectors)[:300] if is_plain_word(word) and word not in evidence.reversers]
        self._reversers = [word for word in vectors if word in evidence.reversers]
        self._near, self._cosine = cache(self._find_near), cache(self._find_cosine)

    def edits(self, words: Sequence[str], protected: Sequence[bool]) -> list[Edit]:
        """Visit each piece of evidence for the source style, strongest first, and make the best edit that pays."""
        limits, reading = self.settings.evidence, self.evidence.read(words)
        fixed = [flag or not is_plain_word(word) for word, flag in zip(words, protected, strict=True)]
        sites = sorted(
            (place for place in reading.against if not fixed[place]), key=lambda place: -reading.against[place]
        )
        if not sites or reading.against[sites[0]] - reading.margin < limits.required:
            return []
        chosen: list[Edit] = []
        current, now = list(words), reading
        for site in sites:
            least = limits.weakest if chosen else min(limits.weakest, limits.required)
            if len(chosen) == self.settings.max_edits or reading.against[site] < least:
                break
            strength = now.against.get(shifted(site, chosen), 0.0)
            if strength < least or any(edit.start <= site < edit.end for edit in chosen):
                continue
            # Once the sentence leans the right way, free edits at weak words would only flatter the classifier.
            if chosen and now.margin > 0 and strength < limits.strong:
                candidates = self._swaps(words, site, chosen)
            else:
                candidates = self._candidates(words, fixed, chosen, current, self._anchors(words, site, reading))
            if best := self._best(candidates, chosen, current, now):
                chosen.append(best)
                current = apply_edits(words, chosen)
                now = self.evidence.read(current)
        return sorted(chosen)

    def _best(
        self, candidates: Iterator[Edit], chosen: list[Edit], current: list[str], now: StyleMargin
    ) -> Edit | None:
        """Return the candidate of the highest score, if any scores above 0 and moves the sentence toward the target."""
        best, best_value = None, self._value(current, now)
        for edit in candidates:
            start = shifted(edit.start, chosen)
            end = start + edit.end - edit.start
            result = [*current[:start], *edit.words, *current[end:]]
            after = self.evidence.read(result)
            if result and after.margin >= now.margin + self.settings.evidence.weakest:
                value = self._value(result, after) - self._cost(current[start:end], edit.words)
                if value > best_value:
                    best, best_value = edit, value
        return best

    def _swaps(self, words: Sequence[str], site: int, chosen: list[Edit]) -> Iterator[Edit]:
        """Yield replacements of the word by one that is much like it."""
        for word in self._near(words[site]):
            edit = Edit(site, site, site + 1, (word,))
            if self._cosine(words[site], word) >= self.settings.evidence.likeness and not any(
                map(edit.clashes, chosen)
            ):
                yield edit

    def _anchors(self, words: Sequence[str], site: int, reading: StyleMargin) -> list[int]:
        """Return where a reversed phrase can be turned: at its reverser, or at its most polar word."""
        governed = [place for place, governor in enumerate(reading.governors) if governor == site]
        strongest = max(governed, key=lambda place: abs(self.evidence.weight(words[place])), default=None)
        if strongest is None or abs(self.evidence.weight(words[strongest])) < self.settings.evidence.strong:
            return [site]
        return [site, strongest]

    def _candidates(
        self, words: Sequence[str], fixed: Sequence[bool], chosen: list[Edit], current: list[str], anchors: list[int]
    ) -> Iterator[Edit]:
        """Yield replacements, deletions and insertions around each anchor."""
        padded = ["^", *current, "$"]
        for site, (first, last) in product(anchors, SPANS):
            span = Edit(site, site + first, site + last, ())
            if (
                span.start < 0
                or span.end > len(words)
                or any(fixed[span.start : span.end])
                or any(map(span.clashes, chosen))
            ):
                continue
            old, start = words[span.start : span.end], shifted(span.start, chosen)
            phrases = [
                *fillers_between(self.fillers, padded[start], padded[start + len(old) + 1]),
                *self._suggestions(old),
            ]
            for phrase in dict.fromkeys(phrases):
                new = tuple(phrase.split())
                # An edit that keeps a word at its edge is a shorter edit, which is tried anyway.
                if not (old and new and (old[0] == new[0] or old[-1] == new[-1])):
                    yield span._replace(words=new)

    def _suggestions(self, old: Sequence[str]) -> list[str]:
        if not old:
            return self._reversers[:3]
        return ["", *self._near(old[0])] if len(old) == 1 else [""]

    def _find_near(self, word: str) -> list[str]:
        """Find the words that can take this word's place and would turn its style."""
        if word not in self.vectors:
            return []

        def nearest(choices: list[str], count: int) -> list[str]:
            return sorted(choices, key=lambda choice: -float(self.vectors[word] @ self.vectors[choice]))[:count]

        if word in self.evidence.reversers:
            return [*nearest(self._plain, _NEAR_WORDS), *nearest(self._pointed, 3), uncontracted(word) or ""]
        return [*nearest(self._pointed, _NEAR_WORDS), *nearest(self._reversers, 2)]

    def _value(self, words: list[str], reading: StyleMargin) -> float:
        weights, floor = self.settings.weights, self.settings.evidence.weakest
        style = -float(np.logaddexp(0, self.settings.evidence.safe_margin - reading.margin))
        leftover = sum(strength - floor for strength in reading.against.values() if strength > floor)
        language = self.language(" ".join(words)) * math.log(10)
        return weights.language * language + weights.style * style - weights.leftover * leftover

    def _cost(self, old: Sequence[str], new: Sequence[str]) -> float:
        weights, reversers = self.settings.weights, self.evidence.reversers
        neutral = sum(
            word not in reversers and abs(self.evidence.weight(word)) < self.settings.evidence.strong for word in old
        )
        cost = weights.edit_cost + weights.removal_cost * len(old) + weights.neutral_cost * neutral
        cost += weights.insertion_cost * len(new) + weights.shortening_cost * max(0, len(old) - len(new))
        changed = [*old, *new]
        if (len(changed) == 1 and changed[0] in reversers) or (
            len(old) == len(new) == 1 and uncontracted(old[0]) == new[0]
        ):
            return cost - weights.reversal
        if old and new:
            cost -= weights.similarity * sum(max(self._cosine(a, b) for b in new) for a in old) / len(old)
        return cost

    def _find_cosine(self, first: str, second: str) -> float:
        known = first in self.vectors and second in self.vectors
        return float(self.vectors[first] @ self.vectors[second]) if known else 0.0
