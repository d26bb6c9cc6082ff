"""From the tagger's predictions to rewritten text. The same code serves torch in training and ONNX Runtime after."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from restyle.core.errors import RestyleError, style_index
from restyle.core.schema import Probability, Schema
from restyle.methods.edit.edits import Change, Edit, apply_changes, apply_edits, changes_to_text, shifted, splits_a_fact
from restyle.methods.edit.seams import Seams
from restyle.methods.edit.tags import Tag
from restyle.methods.edit.units import Unit, is_plain_word, split_units
from restyle.store.corpus import CorpusInfo
from restyle.text.vocabulary import END, Vocabulary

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


class Prediction(NamedTuple):
    """The tagger's outputs, for a batch or, without the first axis, for one sentence."""

    status: NDArray[np.float32]
    """[batch, statuses]: probabilities."""
    sites: NDArray[np.float32]
    """[batch, length]: the probability that a unit is the site of an edit."""
    tags: NDArray[np.int64]
    """[batch, length, choices]: the likeliest edits at each unit, best first."""
    shares: NDArray[np.float32]
    """[batch, length, choices]: their probabilities."""


class EditDescription(Schema):
    corpus: CorpusInfo
    tags: list[str]
    """Each as `Tag` prints it."""
    strength: Probability
    """The default, chosen on dev."""
    unknown_limit: Probability


Predict = Callable[[NDArray[np.int64], NDArray[np.int64]], Prediction]
"""From tokens [batch, length], with no padding, and target styles [batch]."""


class Editor:
    """Rewrites sentences in one pass. Whatever it does not edit comes back exactly as typed."""

    def __init__(self, description: EditDescription, vocabulary: Vocabulary, seams: Seams, predict: Predict) -> None:
        self.description, self.corpus, self.vocabulary, self.seams = description, description.corpus, vocabulary, seams
        self._predict, self._tags = predict, [Tag.parse(tag) for tag in description.tags]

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
        sentences = [split_units(text, self.corpus.tokenizer) for text in texts]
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
                    results[row] = self._decide(texts[row], sentences[row], Prediction(*parts), 1 - strength)
        return results

    def _in_domain(self, units: list[Unit]) -> bool:
        known = [unit.word in self.vocabulary for unit in units if not unit.protected and unit.word[0].isalpha()]
        familiar = bool(known) and known.count(False) <= self.description.unknown_limit * len(known)
        return familiar and len(units) <= MAX_UNITS

    def _decide(self, text: str, units: list[Unit], prediction: Prediction, threshold: float) -> Rewrite:
        turns, in_style, stays = prediction.status.tolist()
        if turns > threshold and (edits := self._edits(units, prediction, threshold)):
            changes = changes_to_text(text, units, edits)
            return Rewrite(text, apply_changes(text, changes), Status.CHANGED, min(1.0, turns + in_style), changes)
        return Rewrite(
            text, text, Status.IN_STYLE if in_style > turns + stays else Status.NOT_TRANSFERRED, in_style, []
        )

    def _edits(self, units: list[Unit], prediction: Prediction, threshold: float) -> list[Edit]:
        """At each likely site, the best edit that fits. The first needs less, since the sentence is to be turned."""
        chances, edits = prediction.sites.tolist(), list[Edit]()
        for site in sorted(range(len(units)), key=lambda site: -chances[site]):
            needed = threshold if edits else threshold / 2
            if chances[site] <= needed:
                break
            if units[site].protected or any(edit.start <= site < edit.end for edit in edits):
                continue
            options = self._options(units, site, prediction, edits)
            # A site is only as likely as the share of the tagger's choices there that fit.
            if options and chances[site] * sum(options.values()) / prediction.shares[site].sum() > needed:
                edits.append(max(options, key=options.__getitem__))
        return edits

    def _options(self, units: list[Unit], site: int, prediction: Prediction, made: list[Edit]) -> dict[Edit, float]:
        """The allowed edits at a site, each with its probability, lowered where it would leave a bad seam."""
        words, options = [unit.word for unit in units], {}
        for tag, share in zip(prediction.tags[site].tolist(), prediction.shares[site].tolist(), strict=True):
            if (edit := self._tags[tag].at(site, words)) and self._allowed(edit, units, made):
                start = shifted(edit.start, made)
                indices = [END, *self.vocabulary.encode(apply_edits(words, [*made, edit]))]
                options[edit] = share * self.seams.plausibility(indices[start : start + len(edit.words) + 2])
        return options

    def _allowed(self, edit: Edit, units: list[Unit], made: list[Edit]) -> bool:
        old = units[edit.start : edit.end]
        if any(unit.protected or unit.word not in self.vocabulary or not is_plain_word(unit.word) for unit in old):
            return False
        removed = sum(other.end - other.start - len(other.words) for other in [edit, *made])
        leaves_a_word = removed < sum(unit.word[0].isalnum() for unit in units)
        return leaves_a_word and not splits_a_fact(units, edit) and not any(map(edit.clashes, made))
