"""Labelling a sentence, rewriting it if it needs that, and choosing among the rewrites by their confidence."""

import math
from collections.abc import Sequence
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


class Engine(Protocol):
    def spelling(self, character: str) -> str:
        """Return what the network reads for a character."""

    def fits(self, text: str) -> bool:
        """Return whether a sentence is short enough."""

    def labels(self, texts: Sequence[str], to: str) -> list[tuple[float, float]]:
        """Return each text's probability of having the style `to`, and that of having no style."""

    def rewrites(self, texts: Sequence[str], to: str, beam: int) -> list[dict[str, float]]:
        """Return each text's finished rewrites with their log-probabilities, the likeliest first."""

    def checks(self, pairs: Sequence[tuple[str, str]], to: str) -> list[float]:
        """Return the probability that each rewrite is right, given its source and itself."""


class Offer(NamedTuple):
    changes: list[Change]
    evidence: RewriteFeatures
    confidence: float


class Offers(NamedTuple):
    rewrites: list[Offer]
    """The likeliest comes first."""
    in_style: float
    """The probability that the source has the target style."""
    needs_change: bool = True
    unsound: Sequence[Change] = ()
    """The likeliest rewrite, where the guard of facts would refuse them all."""


def chosen(confidences: Sequence[float], enough: float) -> int:
    """Choose the first rewrite with `enough` confidence, or else the surest. The likeliest comes first."""
    return max(range(len(confidences)), key=lambda place: min(confidences[place], enough))


class CheckedGenerator:
    def __init__(self, engine: Engine, decoding: Decoding) -> None:
        self.engine, self.decoding = engine, decoding

    def rewriter(self, corpus: CorpusInfo) -> Rewriter:
        least = self.decoding.min_confidence
        return Rewriter(
            corpus, self.rewrite, has_strength=True, spaced=True, min_confidence=least, offer=self.alternatives
        )

    def offers(self, sentences: Sequence[str], to: str, enough: float, most: int) -> list[Offers]:
        """Generate and judge up to `most` rewrites of each sentence, until one has `enough` confidence."""
        decoding, engine = self.decoding, self.engine
        read = [ModelInput.of(each, engine.spelling, calm=to in decoding.ignores_capitals) for each in sentences]
        results, needs = [Offers([], 0) for _ in read], {}
        rows = [row for row, each in enumerate(read) if self._reads(sentences[row]) and engine.fits(each.text)]
        for row, (there, nowhere) in zip(rows, engine.labels([read[row].text for row in rows], to), strict=True):
            results[row] = Offers([], there, there + nowhere < 0.5)
            if results[row].needs_change:
                needs[row] = 1 - there - nowhere
        written = engine.rewrites([read[row].text for row in needs], to, decoding.beam + max(0, most - decoding.offers))
        found, opinion = {}, to not in decoding.keeps_negation
        for row, own in zip(needs, written, strict=True):
            own.pop(source := read[row].text, None)
            found[row] = {text: own[text] for text in own if not changed_fact(source, text, to, opinion=opinion)}
            if own and not found[row]:
                results[row] = results[row]._replace(unsound=read[row].changes(next(iter(own))))
        for rank in range(most):
            wanting = (row for row in found if all(offer.confidence < enough for offer in results[row].rewrites))
            texts = {row: list(found[row])[rank] for row in wanting if rank < len(found[row])}
            checks = engine.checks([(read[row].text, text) for row, text in texts.items()], to)
            for (row, text), turned in zip(texts.items(), checks, strict=True):
                if changes := read[row].changes(text):
                    evidence = RewriteFeatures.of(read[row].text, text, found[row], turned, needs[row])
                    confidence = evidence.confidence(decoding.calibration, to)
                    results[row].rewrites.append(Offer(changes, evidence, confidence))
        return results

    def rewrite(self, sentences: list[str], to: str, strength: float | None) -> list[Outcome]:
        """Rewrite each sentence whose rewrite has a confidence of at least 1 less the strength."""
        offers = self.offers(sentences, to, self.decoding.enough, self.decoding.offers)
        return [self._outcome(*each, to, strength) for each in zip(sentences, offers, strict=True)]

    def alternatives(self, sentences: list[str], to: str, strength: float | None, count: int) -> list[list[Outcome]]:
        return [
            [at_strength(changes, confidence, strength) for changes, _, confidence in offers.rewrites]
            for offers in self.offers(sentences, to, math.inf, max(count + _SPARE, self.decoding.offers))
        ]

    def _reads(self, sentence: str) -> bool:
        return any(map(str.isalpha, sentence)) if self.decoding.other_scripts else is_latin(sentence)

    def _outcome(self, sentence: str, offers: Offers, to: str, strength: float | None) -> Outcome:
        decoding = self.decoding
        if offers.rewrites:
            best = chosen([offer.confidence for offer in offers.rewrites], decoding.enough)
            changes, _, confidence = offers.rewrites[best]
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
