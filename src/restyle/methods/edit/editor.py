"""From the tagger's predictions to rewritten text. The same code serves torch in training and ONNX Runtime after."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from restyle.core.errors import RestyleError, style_index
from restyle.core.schema import Probability, Schema
from restyle.methods.edit.check import Check, softplus
from restyle.methods.edit.choice import ChoiceSettings, Chooser, Prediction
from restyle.methods.edit.edits import Change, apply_changes, changes_to_text
from restyle.methods.edit.seams import Seams
from restyle.methods.edit.tags import Tag
from restyle.methods.edit.units import Unit, protect_quantities, split_units
from restyle.store.corpus import CorpusInfo
from restyle.text.vocabulary import Vocabulary

STRENGTHS = [step / 20 for step in range(21)]
"""Those tried on dev, and drawn in the trade-off plot."""
_BATCH_TOKENS = 2048
MAX_UNITS = 512
"""A longer text is no sentence. It is not transferred, since attention would need memory by the square of it."""


class Status(StrEnum):
    """In the order of the tagger's outputs."""

    CHANGED = "changed"
    IN_STYLE = "already in style"
    NOT_TRANSFERRED = "not transferred"


@dataclass(frozen=True)
class Rewrite:
    source: str
    output: str
    status: Status
    confidence: float
    """The model's probability that `output` has the style asked for. It is 0 outside the model's domain."""
    changes: list[Change]
    """By character offsets into `source`."""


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


Predict = Callable[[NDArray[np.int64], NDArray[np.int64]], Prediction]
"""From tokens [batch, length], with no padding, and target styles [batch]."""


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
    ) -> None:
        self.description, self.corpus, self.vocabulary, self.seams = description, description.corpus, vocabulary, seams
        self._predict, self._measures = predict, frozenset(description.measures)
        self.chooser = Chooser(
            description.choice, list(map(Tag.parse, description.tags)), vocabulary, seams, check, skips
        )

    def transfer(self, texts: Sequence[str], to: str, strength: float | None = None) -> list[str]:
        """Each sentence in the style `to`. `strength` runs from 0, which changes nothing, to 1."""
        return [result.output for result in self.rewrite(texts, to, strength)]

    def rewrite(self, texts: Sequence[str], to: str, strength: float | None = None) -> list[Rewrite]:
        """As `transfer`, with each sentence's status, confidence and changes."""
        strength = self.description.strength if strength is None else strength
        if not 0 <= strength <= 1:
            raise RestyleError(f"strength is {strength}, and must be from 0 to 1.")
        if isinstance(texts, str):
            raise RestyleError("Pass a list of sentences, not one string.")
        style = style_index(self.corpus.styles, to)
        sentences = [
            protect_quantities(text, split_units(text, self.corpus.tokenizer), self._measures) for text in texts
        ]
        results = [Rewrite(text, text, Status.NOT_TRANSFERRED, 0.0, []) for text in texts]

        by_length: dict[int, list[int]] = {}
        for row, units in enumerate(sentences):
            if self._in_domain(units):
                by_length.setdefault(len(units), []).append(row)
        for length, rows in by_length.items():
            size = _BATCH_TOKENS // length
            for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
                tokens = np.array(
                    [self.vocabulary.encode(unit.word for unit in sentences[row]) for row in batch], np.int64
                )
                for row, *parts in zip(
                    batch, *self._predict(tokens, np.full(len(batch), style, np.int64)), strict=True
                ):
                    results[row] = self._decide(texts[row], sentences[row], Prediction(*parts), style, 1 - strength)
        return results

    def _in_domain(self, units: list[Unit]) -> bool:
        known = [unit.word in self.vocabulary for unit in units if not unit.protected and unit.word[0].isalpha()]
        familiar = bool(known) and known.count(False) <= self.description.unknown_limit * len(known)
        return familiar and len(units) <= MAX_UNITS

    def _decide(self, text: str, units: list[Unit], prediction: Prediction, style: int, threshold: float) -> Rewrite:
        turns, in_style, stays = prediction.status.tolist()
        if turns > threshold and (choice := self.chooser.choose(units, prediction, style, threshold)).edits:
            changes = changes_to_text(text, units, choice.edits)
            confidence = min(1.0, turns + in_style) if choice.margin is None else math.exp(-softplus(-choice.margin))
            return Rewrite(text, apply_changes(text, changes), Status.CHANGED, confidence, changes)
        return Rewrite(
            text, text, Status.IN_STYLE if in_style > turns + stays else Status.NOT_TRANSFERRED, in_style, []
        )
