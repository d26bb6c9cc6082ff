"""A trained model: it labels a sentence, rewrites it if it needs that, and labels each rewrite to check it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import regex

from restyle.core.errors import style_index
from restyle.core.schema import Schema
from restyle.methods.compact.engine import MOST_TOKENS, Engine, spell
from restyle.methods.compact.settings import Calibration, Decoding
from restyle.methods.compact.shouting import with_shouting, without_shouting
from restyle.rewriting.comparing import changes_between, keeps_facts, names
from restyle.rewriting.edits import Change
from restyle.rewriting.masking import Masked
from restyle.rewriting.rewriter import Outcome
from restyle.store.corpus import CorpusInfo
from restyle.store.model_folder import read_description

KIND = "compact"
MIXED, NO_STYLE = "(mixed)", "(no style)"
"""Labels that are not styles."""
_STYLE_WEIGHT = 2
_SYMBOL = r"(?:(?!°)[\p{So}\p{Emoji_Modifier}\p{Cf}\p{Cs}\p{Co}\ufe0f]|(?!\s)\p{Cc})"
_LEFT_OUT = regex.compile(
    rf"^(?:{_SYMBOL}|\s)+|(?P<gap>(?=\s*+\p{{So}})(?:\s*+{_SYMBOL})++(?=\w))|(?:\s*+{_SYMBOL})+|\s+$|(?<=\s)\s+"
)
"""Emoji, unseen characters and runs of spaces, which the network would not write back."""
_PLAIN = str.maketrans("‘’“”", "''\"\"")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)


class Description(Schema):
    corpus: CorpusInfo
    labels: list[str]
    """What the network tells apart: the styles that it writes, and any others."""
    decoding: Decoding


class Evidence(NamedTuple):
    """What is known of a rewrite."""

    likelihood: float
    """Its log-probability."""
    turned: float
    """The log of the probability that it has the target style."""
    needed: float
    """The log of the probability that its source needed a change."""
    changes: int
    length: float
    """The log of its source's number of tokens."""

    def confidence(self, calibration: Calibration, to: str) -> float:
        terms = sum(value * getattr(calibration, name) for name, value in self._asdict().items())
        return 0.5 + math.tanh((calibration.bias + calibration.styles.get(to, 0) + terms) / 2) / 2


class Choice(NamedTuple):
    changes: list[Change]
    evidence: Evidence | None = None
    in_style: float = 0
    """The probability that the source has the target style."""


def _may_stand_for(source: str, rewrite: str) -> bool:
    has_names = set(names(source)) <= set(regex.findall(r"\p{L}+", rewrite))
    return rewrite != source and has_names and keeps_facts(source, rewrite)


class CompactModel:
    def __init__(self, description: Description, engine: Engine) -> None:
        self.description, self.engine = description, engine

    @classmethod
    def load(cls, path: Path, device: str = "cpu") -> "CompactModel":
        return cls(read_description(path, KIND, Description), Engine(path, device))

    def choose(self, sentences: Sequence[str], to: str) -> list[Choice]:
        style_index(self.description.corpus.styles, to)
        masked = [Masked(sentence, _LEFT_OUT) for sentence in sentences]
        plain = [regex.sub(r"\s", " ", each.text).translate(_PLAIN) for each in masked]
        calm = list(map(without_shouting, plain)) if to in self.description.decoding.ignores_capitals else plain
        texts = [normalize("NFC", text) for text in calm]
        tokens, choices = spell(self.engine.tokenizer, texts), [Choice([]) for _ in texts]
        rows = [row for row, own in enumerate(tokens) if len(own) <= MOST_TOKENS and self._can_read(texts[row])]
        needs = {}
        for row, (there, nowhere) in zip(rows, self._labels([tokens[row] for row in rows], to), strict=True):
            choices[row] = Choice([], None, there)
            if there + nowhere < 0.5:
                needs[row] = 1 - there - nowhere
        found = self.engine.rewrites([tokens[row] for row in needs], to, self.description.decoding.beam)
        offers = {
            row: [each for each in own.items() if _may_stand_for(texts[row], each[0])]
            for row, own in zip(needs, found, strict=True)
        }
        for row, (text, likelihood, turned) in self._best(offers, to).items():
            changes = [with_shouting(change, plain[row], calm[row]) for change in changes_between(calm[row], text)]
            evidence = Evidence(likelihood, turned, math.log(needs[row]), len(changes), math.log(len(tokens[row])))
            if "’" in sentences[row]:
                changes = [change._replace(text=change.text.replace("'", "’")) for change in changes]
            if None not in (placed := list(map(masked[row].placed, changes))):
                choices[row] = Choice([each for own in placed for each in own or ()], evidence)
        return choices

    def _best(self, offers: dict[int, list[tuple[str, float]]], to: str) -> dict[int, tuple[str, float, float]]:
        """Of each row's rewrites, which come likeliest first: the best, its `likelihood` and its `turned`.

        A label can only lower a rewrite's merit, so one that is less likely than the best merit is never labelled.
        """
        best, merits = {}, dict.fromkeys(offers, -math.inf)
        for rank in range(self.description.decoding.beam):
            hopeful = {row: own[rank] for row, own in offers.items() if rank < len(own) and own[rank][1] > merits[row]}
            checks = self._labels(spell(self.engine.tokenizer, [text for text, _ in hopeful.values()]), to)
            for (row, (text, likelihood)), (there, _) in zip(hopeful.items(), checks, strict=True):
                turned = math.log(max(there, 1e-6))
                if (merit := likelihood + _STYLE_WEIGHT * turned) > merits[row]:
                    merits[row], best[row] = merit, (text, likelihood, turned)
        return best

    def rewrite(self, sentences: list[str], to: str, strength: float | None) -> list[Outcome]:
        """A rewrite is made if its confidence is at least 1 less the strength."""
        outcomes = []
        for changes, evidence, in_style in self.choose(sentences, to):
            if evidence is None:
                outcomes.append(Outcome([], True, round(in_style, 4)) if in_style >= 0.5 else Outcome([]))
                continue
            confidence = evidence.confidence(self.description.decoding.calibration, to)
            too_weak = strength is not None and (not strength or confidence < 1 - strength)
            outcomes.append(Outcome([]) if too_weak else Outcome(changes, False, round(confidence, 4)))
        return outcomes

    def _can_read(self, text: str) -> bool:
        return 2 * len(_OTHER_SCRIPT.findall(text)) < sum(map(str.isalpha, text))

    def _labels(self, texts: list[list[str]], to: str) -> list[tuple[float, float]]:
        """For each text, the probability of the style `to`, and that of having no style."""
        labels = self.description.labels
        rows = (dict(zip(labels, row, strict=True)) for row in self.engine.labels(texts, to, len(labels)).tolist())
        return [(row[to], row.get(NO_STYLE, 0)) for row in rows]
