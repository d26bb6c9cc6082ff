"""Labelling a sentence, rewriting it if it needs that, and choosing among the rewrites by their confidence."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

import regex

from restyle.data.corpus import CorpusInfo
from restyle.methods.confidence import RewriteFeatures
from restyle.methods.decoding import Decoding
from restyle.methods.rewriter import Outcome, Rewriter, at_strength
from restyle.text.edits import Change
from restyle.text.english import is_english
from restyle.text.guard.check import changed_fact
from restyle.text.model_input import PLAIN_QUOTES, ModelInput
from restyle.text.tokens import is_latin

_SPARE = 2
"""This many more alternatives are sought than were asked for, since some will be refused."""


class Batch(NamedTuple):
    """Some of the texts that a network was given, which it has read and can rewrite."""

    rows: Sequence[int]
    labels: list[tuple[float, float]]
    """Each one's probability of having the target style, and that of having no style."""
    rewrites: Callable[[Sequence[int], int], list[dict[str, float]]]
    """It takes places in the batch and a count, and gives rewrites with log-probabilities, the likeliest first."""


class Engine(Protocol):
    greedy_first: bool
    """Whether to judge one rewrite before seeking the others."""

    def spelling(self, character: str) -> str:
        """Return what the network reads for a character."""

    def fits(self, text: str) -> bool:
        """Return whether a sentence is short enough."""

    def read(self, texts: Sequence[str], to: str) -> Iterator[Batch]:
        """Read texts that are to have the style `to`."""

    def checks(self, pairs: Sequence[tuple[str, str]], to: str) -> list[float]:
        """Return the probability that each rewrite is right, given its source and itself."""


class Offer(NamedTuple):
    changes: list[Change]
    evidence: RewriteFeatures
    confidence: float


class Offers(NamedTuple):
    rewrites: list[Offer]
    """They are in the order in which they were judged."""
    in_style: float
    """The probability that the source has the target style."""
    needs_change: bool = True
    unsound: Sequence[Change] = ()
    """The likeliest rewrite, where the guard of facts would refuse them all."""

    @property
    def confidences(self) -> list[float]:
        return [offer.confidence for offer in self.rewrites]


class Effort(NamedTuple):
    """How long to go on seeking and judging a sentence's rewrites."""

    most: int
    enough: float = math.inf
    """A rewrite with this confidence is the last."""
    hopeless: float = 0
    """So is a first one with less than this."""

    def is_met(self, confidences: Sequence[float]) -> bool:
        return bool(confidences) and (confidences[0] < self.hopeless or max(confidences) >= self.enough)


class CheckedGenerator:
    def __init__(self, engine: Engine, decoding: Decoding) -> None:
        self.engine, self.decoding = engine, decoding

    def rewriter(self, corpus: CorpusInfo) -> Rewriter:
        least = self.decoding.min_confidence
        return Rewriter(
            corpus, self.rewrite, has_strength=True, spaced=True, min_confidence=least, offer=self.alternatives
        )

    def offers(self, sentences: Sequence[str], to: str, effort: Effort) -> list[Offers]:
        """Generate and judge rewrites of each sentence."""
        engine = self.engine
        read = [ModelInput.of(each, engine.spelling, calm=to in self.decoding.ignores_capitals) for each in sentences]
        results = [Offers([], 0) for _ in read]
        rows = [row for row, each in enumerate(read) if self._reads(sentences[row]) and engine.fits(each.text)]
        for batch in engine.read([read[row].text for row in rows], to):
            own = [rows[row] for row in batch.rows]
            for row, offers in zip(own, self._search(batch, [read[row] for row in own], to, effort), strict=True):
                results[row] = offers
        return results

    def _search(self, batch: Batch, read: list[ModelInput], to: str, effort: Effort) -> list[Offers]:
        decoding, opinion = self.decoding, to not in self.decoding.keeps_negation
        results = [Offers([], there, there + nowhere < 0.5) for there, nowhere in batch.labels]
        wanting = [place for place, offers in enumerate(results) if offers.needs_change]
        judged, beam = {place: list[str]() for place in wanting}, decoding.beam + max(0, effort.most - decoding.offers)
        for count in sorted({1, beam}) if self.engine.greedy_first else [beam]:
            found = {}
            for place, own in zip(wanting, batch.rewrites(wanting, count), strict=True):
                own.pop(source := read[place].text, None)
                found[place] = {text: own[text] for text in own if not changed_fact(source, text, to, opinion=opinion)}
                unsound = read[place].changes(next(iter(own))) if own and not found[place] else ()
                results[place] = results[place]._replace(unsound=unsound)
            while texts := {
                place: text
                for place in wanting
                if len(judged[place]) < effort.most and not effort.is_met(results[place].confidences)
                for text in [text for text in found[place] if text not in judged[place]][:1]
            }:
                checks = self.engine.checks([(read[place].text, text) for place, text in texts.items()], to)
                for (place, text), turned in zip(texts.items(), checks, strict=True):
                    judged[place].append(text)
                    if changes := read[place].changes(text):
                        needed = 1 - sum(batch.labels[place])
                        evidence = RewriteFeatures.of(read[place].text, text, found[place], turned, needed)
                        confidence = evidence.confidence(decoding.calibration, to)
                        results[place].rewrites.append(Offer(changes, evidence, confidence))
            wanting = [place for place in wanting if not effort.is_met(results[place].confidences)]
        return results

    def rewrite(self, sentences: list[str], to: str, strength: float | None) -> list[Outcome]:
        """Rewrite each sentence whose rewrite has a confidence of at least 1 less the strength."""
        decoding = self.decoding
        offers = self.offers(sentences, to, Effort(decoding.offers, decoding.enough, decoding.hopeless))
        return [self._outcome(*each, to, strength) for each in zip(sentences, offers, strict=True)]

    def alternatives(self, sentences: list[str], to: str, strength: float | None, count: int) -> list[list[Outcome]]:
        return [
            [at_strength(changes, confidence, strength) for changes, _, confidence in offers.rewrites]
            for offers in self.offers(sentences, to, Effort(max(count + _SPARE, self.decoding.offers)))
        ]

    def _reads(self, sentence: str) -> bool:
        return any(map(str.isalpha, sentence)) if self.decoding.other_scripts else is_latin(sentence)

    def _outcome(self, sentence: str, offers: Offers, to: str, strength: float | None) -> Outcome:
        decoding = self.decoding
        if offers.rewrites:
            changes, _, confidence = max(offers.rewrites, key=lambda offer: offer.confidence)
            return at_strength(changes, confidence, strength)
        if offers.unsound:
            return Outcome(list(offers.unsound), reason="the rewrite changes a fact")
        if offers.needs_change:
            return Outcome([])
        if decoding.english_only and not is_english(regex.findall(r"[\w']+", sentence.lower().translate(PLAIN_QUOTES))):
            return Outcome([], reason="the model knows only English")
        if offers.in_style < 0.5:
            return Outcome([], reason="the model found no style in it to change", needs_change=False)
        if to in decoding.cannot_judge:
            return Outcome([], reason=f"the model cannot judge {decoding.cannot_judge[to]}", needs_change=False)
        return Outcome([], True, round(offers.in_style, 4))
