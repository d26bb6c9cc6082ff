"""A trained model, which labels a sentence, rewrites it if it needs that, and gives each rewrite a confidence."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from restyle.core.errors import style_index
from restyle.core.model_folder import read_description
from restyle.core.params import Schema
from restyle.data.corpus import CorpusInfo
from restyle.methods.adapter.reading import PLAIN_QUOTES, ModelInput
from restyle.methods.compact.engine import MOST_TOKENS, Engine, tokenize
from restyle.methods.compact.settings import Calibration, Decoding
from restyle.methods.rewriter import Outcome, at_strength
from restyle.text.edits import Change
from restyle.text.english import is_english
from restyle.text.guard.check import changed_fact

ENOUGH = 0.6
"""After a rewrite with this confidence, the next is not looked at."""
_SUREST = 1e-4


class RewriteFeatures(NamedTuple):
    """What is known of a rewrite."""

    doubt: float
    """The log of one plus the rewrite's negative log-likelihood, which is 0 where the network is certain."""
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
    def of(cls, source: str, rewrite: str, offers: dict[str, float], turned: float, needed: float) -> "RewriteFeatures":
        """Measure a rewrite. `offers` has each rewrite's log-probability. `turned` and `needed` are probabilities."""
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
    """Choose the first rewrite with `ENOUGH` confidence, or else the surest. The likeliest comes first."""
    return max(range(len(confidences)), key=lambda place: min(confidences[place], ENOUGH))


KIND = "compact"
MIXED, NO_STYLE = "(mixed)", "(no style)"
"""Labels that are not styles."""
_OFFERS = 2
"""How many of a sentence's likeliest rewrites can be chosen. More gained nothing on dev."""
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)


class Description(Schema):
    corpus: CorpusInfo
    labels: list[str]
    """What the network tells apart: the styles that it writes, and any others."""
    decoding: Decoding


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


class CompactModel:
    def __init__(self, description: Description, engine: Engine) -> None:
        self.description, self.engine = description, engine

    @classmethod
    def load(cls, path: Path, device: str = "cpu") -> "CompactModel":
        return cls(read_description(path, KIND, Description), Engine(path, device))

    def offers(self, sentences: Sequence[str], to: str, enough: float = ENOUGH, most: int = _OFFERS) -> list[Offers]:
        """Generate and judge up to `most` rewrites of each sentence, until one has `enough` confidence."""
        style_index(self.description.corpus.styles, to)
        decoding, tokenizer = self.description.decoding, self.engine.tokenizer
        read = [ModelInput.of(sentence, str, calm=to in decoding.ignores_capitals) for sentence in sentences]
        tokens, results = tokenize(tokenizer, [each.text for each in read]), [Offers([], 0) for _ in read]
        rows = [row for row, own in enumerate(tokens) if len(own) <= MOST_TOKENS and self._can_read(read[row].text)]
        needs = {}
        for row, (there, nowhere) in zip(rows, self._labels([tokens[row] for row in rows], to), strict=True):
            results[row] = Offers([], there, there + nowhere < 0.5)
            if results[row].needs_change:
                needs[row] = 1 - there - nowhere
        written = self.engine.rewrites([tokens[row] for row in needs], to, decoding.beam + most - _OFFERS)
        found = {}
        for row, own in zip(needs, written, strict=True):
            own.pop(source := read[row].text, None)
            # Whether a negation may change is left to the shared path, which knows what kind of style this is.
            found[row] = {text: own[text] for text in own if not changed_fact(source, text, to, opinion=True)}
            if own and not found[row]:
                results[row] = results[row]._replace(unsound=read[row].changes(next(iter(own))))
        for rank in range(most):
            wanting = (row for row in found if all(offer.confidence < enough for offer in results[row].rewrites))
            texts = {row: list(found[row])[rank] for row in wanting if rank < len(found[row])}
            checks = self._labels(tokenize(tokenizer, list(texts.values())), to)
            for (row, text), (turned, _) in zip(texts.items(), checks, strict=True):
                if changes := read[row].changes(text):
                    evidence = RewriteFeatures.of(read[row].text, text, found[row], turned, needs[row])
                    confidence = evidence.confidence(decoding.calibration, to)
                    results[row].rewrites.append(Offer(changes, evidence, confidence))
        return results

    def rewrite(self, sentences: list[str], to: str, strength: float | None) -> list[Outcome]:
        """Rewrite each sentence whose rewrite has a confidence of at least 1 less the strength."""
        return [self._outcome(*each, to, strength) for each in zip(sentences, self.offers(sentences, to), strict=True)]

    def alternatives(self, sentences: list[str], to: str, strength: float | None, count: int) -> list[list[Outcome]]:
        """Offer a few more rewrites than `count`, since some will be refused."""
        return [
            [at_strength(changes, confidence, strength) for changes, _, confidence in offers.rewrites]
            for offers in self.offers(sentences, to, math.inf, count + _OFFERS)
        ]

    def _outcome(self, sentence: str, offers: Offers, to: str, strength: float | None) -> Outcome:
        decoding = self.description.decoding
        if offers.rewrites:
            changes, _, confidence = offers.rewrites[chosen([offer.confidence for offer in offers.rewrites])]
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

    def _can_read(self, text: str) -> bool:
        return 2 * len(_OTHER_SCRIPT.findall(text)) < sum(map(str.isalpha, text))

    def _labels(self, texts: list[list[str]], to: str) -> list[tuple[float, float]]:
        """Return each text's probability of the style `to`, and that of having no style."""
        labels = self.description.labels
        rows = (dict(zip(labels, row, strict=True)) for row in self.engine.labels(texts, to, len(labels)).tolist())
        return [(row[to], row.get(NO_STYLE, 0)) for row in rows]
