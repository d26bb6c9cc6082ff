"""From the tagger's predictions to rewritten text. The same code serves torch in training and ONNX Runtime after."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import not_
from typing import NamedTuple

import numpy as np
from pydantic import Field

from restyle.core.errors import RestyleError, style_index
from restyle.core.schema import Probability, Schema
from restyle.methods.edit.check import Check, softplus
from restyle.methods.edit.choice import ChoiceSettings, Chooser, Prediction
from restyle.methods.edit.seams import Seams
from restyle.methods.edit.tags import Tag
from restyle.rewriting.edits import Change, apply_changes, changes_to_text
from restyle.rewriting.rewriter import Status
from restyle.rewriting.units import Units
from restyle.store.corpus import CorpusInfo
from restyle.text.vocabulary import UNK, Vocabulary

STRENGTHS = [step / 20 for step in range(21)]
"""Those tried on dev, and drawn in the trade-off plot."""
_BATCH_TOKENS = 512
"""Few enough that the network's states stay in the processor's cache."""
MAX_UNITS = 512
"""A longer text is no sentence. It is not transferred, since attention would need memory by the square of it."""


@dataclass(frozen=True)
class Rewrite:
    source: str
    output: str
    status: Status
    confidence: float
    """The model's probability that `output` has the style asked for. It is 0 outside the model's domain."""
    changes: list[Change]
    """By character offsets into `source`."""


Decision = tuple[list[Change], Status, float]
"""The changes, status and confidence of a `Rewrite`."""


class EditDescription(Schema):
    corpus: CorpusInfo
    tags: list[str]
    """Each as `Tag` prints it."""
    strength: Probability
    """The default, chosen on dev."""
    unknown_limit: Probability
    choice: ChoiceSettings = ChoiceSettings()
    measures: list[str] = Field(default_factory=list)
    """The words, such as `minutes`, that belong to a number before them."""
    checked: bool = False
    """Whether the folder holds a `Check`."""


Predict = Callable[..., Prediction]
"""From tokens [batch, length], with no padding, and target styles [batch].

One that `takes_floor` is also given `floor`, and need offer no tags at a site whose probability is not above that.
"""


class _Batch(NamedTuple):
    rows: list[int]
    sentences: list[Units]
    tokens: list[int]
    """Of one sentence after another."""


class Editor:
    """Rewrites sentences in one pass. Whatever it does not edit comes back exactly as typed."""

    def __init__(
        self,
        description: EditDescription,
        vocabulary: Vocabulary,
        seams: Seams,
        predict: Predict,
        check: Check | None = None,
        skips: Seams | None = None,
        *,
        takes_floor: bool = False,
    ) -> None:
        self.description, self.corpus, self.vocabulary, self.seams = description, description.corpus, vocabulary, seams
        self._predict, self._takes_floor, self._measures = predict, takes_floor, frozenset(description.measures)
        self.chooser = Chooser(
            description.choice, list(map(Tag.parse, description.tags)), vocabulary, seams, check, skips
        )

    def transfer(self, texts: Sequence[str], to: str, strength: float | None = None) -> list[str]:
        """Each sentence in the style `to`. `strength` runs from 0, which changes nothing, to 1."""
        decisions = self.decide(texts, to, strength)
        return [apply_changes(text, changes) for text, (changes, _, _) in zip(texts, decisions, strict=True)]

    def rewrite(self, texts: Sequence[str], to: str, strength: float | None = None) -> list[Rewrite]:
        """As `transfer`, with each sentence's status, confidence and changes."""
        return [
            Rewrite(text, apply_changes(text, changes), status, confidence, changes)
            for text, (changes, status, confidence) in zip(texts, self.decide(texts, to, strength), strict=True)
        ]

    def decide(self, texts: Sequence[str], to: str, strength: float | None = None) -> list[Decision]:
        """As `rewrite`, for a caller that applies the changes itself."""
        strength = self.description.strength if strength is None else strength
        if not 0 <= strength <= 1:
            raise RestyleError(f"strength is {strength}, and must be from 0 to 1.")
        if isinstance(texts, str):
            raise RestyleError("Pass a list of sentences, not one string.")
        style, threshold = style_index(self.corpus.styles, to), 1 - strength
        floor = {"floor": self.chooser.floor(threshold)} if self._takes_floor else {}
        decisions: dict[int, Decision] = {}
        for rows, sentences, tokens in self._batches(texts):
            batch = np.array(tokens, np.int64).reshape(len(rows), -1)
            predicted = self._predict(batch, np.array([style] * len(rows), np.int64), **floor)
            for row, units, prediction in zip(rows, sentences, map(Prediction, *predicted), strict=True):
                decisions[row] = self._decide(texts[row], units, prediction, style, threshold)
        return [decisions.get(row) or ([], Status.NOT_TRANSFERRED, 0.0) for row in range(len(texts))]

    def _batches(self, texts: Sequence[str]) -> Iterator[_Batch]:
        """The sentences in the model's domain. Those of a batch have one length, so none is padded."""
        waiting, tokenizer = dict[int, _Batch](), self.corpus.tokenizer
        for row, text in enumerate(texts):
            units = Units.split(text, tokenizer)
            if any(units.protected):
                units.protect_quantities(text, self._measures)
            if len(tokens := self.vocabulary.encode(units.words)) <= MAX_UNITS + 1 and self._in_domain(units, tokens):
                batch = waiting.get(len(tokens)) or waiting.setdefault(len(tokens), _Batch([], [], []))
                batch.rows.append(row)
                batch.sentences.append(units)
                batch.tokens.extend(tokens)
                if len(batch.tokens) >= _BATCH_TOKENS:
                    yield waiting.pop(len(tokens))
        yield from waiting.values()

    def _in_domain(self, units: Units, tokens: list[int]) -> bool:
        if UNK not in tokens and units.words and units.words[0][0].isalpha() and not units.protected[0]:
            return True
        free = compress(units.words, map(not_, units.protected))
        known = [word in self.vocabulary for word in free if word[0].isalpha()]
        return bool(known) and known.count(False) <= self.description.unknown_limit * len(known)

    def _decide(self, text: str, units: Units, prediction: Prediction, style: int, threshold: float) -> Decision:
        turns, in_style, stays = prediction.status.tolist()
        if turns > threshold and (choice := self.chooser.choose(units, prediction, style, threshold)).edits:
            confidence = min(1.0, turns + in_style) if choice.margin is None else math.exp(-softplus(-choice.margin))
            return changes_to_text(text, units, choice.edits), Status.CHANGED, confidence
        return [], Status.IN_STYLE if in_style > turns + stays else Status.NOT_TRANSFERRED, in_style
