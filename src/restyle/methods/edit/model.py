"""From the tagger's predictions to rewritten text. A saved model runs on ONNX Runtime, and needs no torch."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import not_
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from restyle.core.errors import RestyleError, style_index
from restyle.core.model_folder import open_model_folder, reporting_damage
from restyle.core.params import Probability, Schema
from restyle.core.processes import asked_threads
from restyle.core.vocabulary import UNK, Vocabulary
from restyle.data.corpus import CorpusInfo
from restyle.methods.edit.bigrams import BigramTable
from restyle.methods.edit.choice import ChoiceSettings, Chooser, Prediction, Tag
from restyle.methods.edit.evidence import LexiconCheck, softplus
from restyle.methods.rewriter import Status
from restyle.nn.onnx_session import open_graph
from restyle.text.edits import Change, apply_changes, changes_to_text
from restyle.text.units import Units

STRENGTHS = [step / 20 for step in range(21)]
"""These strengths are tried on dev, and drawn in the trade-off plot."""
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
    """They are placed by character offsets into `source`."""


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
    """Whether the folder holds a `LexiconCheck`."""


Predict = Callable[..., Prediction]
"""It predicts from tokens [batch, length], with no padding, and target styles [batch].

One that `takes_floor` is also given `floor`, and need offer no tags at a site whose probability is not above that.
"""


class _Batch(NamedTuple):
    rows: list[int]
    sentences: list[Units]
    tokens: list[int]
    """The tokens of one sentence follow those of another."""


class Editor:
    """A model that rewrites sentences in one pass. Whatever it does not edit comes back exactly as typed."""

    def __init__(
        self,
        description: EditDescription,
        vocabulary: Vocabulary,
        bigrams: BigramTable,
        predict: Predict,
        check: LexiconCheck | None = None,
        skip_bigrams: BigramTable | None = None,
        *,
        takes_floor: bool = False,
    ) -> None:
        self.description, self.corpus, self.vocabulary, self.bigrams = (
            description,
            description.corpus,
            vocabulary,
            bigrams,
        )
        self._predict, self._takes_floor, self._measures = predict, takes_floor, frozenset(description.measures)
        self.chooser = Chooser(
            description.choice, list(map(Tag.parse, description.tags)), vocabulary, bigrams, check, skip_bigrams
        )

    def transfer(self, texts: Sequence[str], to: str, strength: float | None = None) -> list[str]:
        """Rewrite each sentence in the style `to`. `strength` runs from 0, which changes nothing, to 1."""
        decisions = self.decide(texts, to, strength)
        return [apply_changes(text, changes) for text, (changes, _, _) in zip(texts, decisions, strict=True)]

    def rewrite(self, texts: Sequence[str], to: str, strength: float | None = None) -> list[Rewrite]:
        """Rewrite as `transfer` does, and return each sentence's status, confidence and changes."""
        return [
            Rewrite(text, apply_changes(text, changes), status, confidence, changes)
            for text, (changes, status, confidence) in zip(texts, self.decide(texts, to, strength), strict=True)
        ]

    def decide(self, texts: Sequence[str], to: str, strength: float | None = None) -> list[Decision]:
        """Choose the edits as `rewrite` does, for a caller that applies the changes itself."""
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
        """Batch the sentences that are in the model's domain. Those of a batch have one length, so none is padded."""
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


KIND = "edit"
NETWORK_FILE = "tagger.onnx"


def load_editor(path: Path, threads: int | None = None) -> Editor:
    """Open the model folder of an `edit` variant. `threads` defaults to OMP_NUM_THREADS, or else 1."""
    description, vocabulary = open_model_folder(path, KIND, EditDescription)
    with reporting_damage(path, Exception, file="seams.npz"):
        bigrams = BigramTable.load(path)
    with reporting_damage(path, Exception, file="skips.npz"):
        skip_bigrams = BigramTable.load(path, reach=2) if description.choice.fit else None
    with reporting_damage(path, ValueError, file="check.json"):
        check = LexiconCheck.load(path) if description.checked else None
    with reporting_damage(path, ValueError, file="vocabulary.txt"):
        if len(vocabulary) != len(bigrams.counts):
            raise ValueError("it has more or fewer words than the network")
    with reporting_damage(path, Exception, file=NETWORK_FILE):  # ONNX Runtime's errors have no base class of their own.
        session = open_graph(path / NETWORK_FILE, threads or asked_threads() or 1)

    def predict(tokens: NDArray[np.int64], styles: NDArray[np.int64], floor: float | None = None) -> Prediction:
        inputs: dict[str, NDArray[np.generic]] = {"tokens": tokens, "styles": styles}
        if floor is not None:
            inputs["floor"] = np.array(floor, np.float32)
        return Prediction(*session.run(Prediction._fields, inputs))

    takes_floor = any(value.name == "floor" for value in session.get_overridable_initializers())
    with reporting_damage(path, ValueError, file="model.json"):
        if check and len(check.lexicon.bias) != len(description.corpus.styles):
            raise ValueError("it has more or fewer styles than check.json")
        return Editor(description, vocabulary, bigrams, predict, check, skip_bigrams, takes_floor=takes_floor)
