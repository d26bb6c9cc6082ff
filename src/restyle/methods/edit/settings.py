"""Parameters of the search teacher (the `search` section) and of the tagger (the `edit` section)."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from restyle.core.params import Dropout, Probability, Schema
from restyle.core.vocabulary import VocabularySettings
from restyle.methods.edit.choice import ChoiceSettings
from restyle.nn.settings import SelectionSettings, TrainSettings

TEACHER = "edit-search"
"""The variant that writes the lessons."""


class EvidenceSettings(Schema):
    """The limits on evidence, which is a word's weight in the logistic classifier, in nats of log odds."""

    regularisation: PositiveFloat
    negatable: NonNegativeFloat
    """A word's evidence counts in full only where it is negated this readily. 0 trusts the classifier as it is."""
    required: float
    """A sentence has no style to change unless its log odds and its strongest word add up to this."""
    strong: NonNegativeFloat
    """A word this strong is a style word: it is offered in place of words like it, and is not neutral."""
    weakest: PositiveFloat
    """No weaker word is edited, or written as the point of an edit."""
    likeness: Probability
    """The least cosine between a weak word and its replacement, in a sentence that has turned already."""
    safe_margin: float
    """The log odds of the target style at which the sentence has turned."""


class SearchWeights(Schema):
    """An edit's score is its weighted gains less its costs."""

    language: NonNegativeFloat
    style: NonNegativeFloat
    leftover: NonNegativeFloat
    similarity: NonNegativeFloat
    reversal: NonNegativeFloat
    edit_cost: float
    removal_cost: NonNegativeFloat
    neutral_cost: NonNegativeFloat
    insertion_cost: NonNegativeFloat
    shortening_cost: NonNegativeFloat


class SearchSettings(Schema):
    order: Annotated[int, Field(ge=2, le=6)]
    max_edits: PositiveInt
    evidence: EvidenceSettings
    weights: SearchWeights


class TaggerSettings(Schema):
    embedding_size: PositiveInt
    width: PositiveInt
    hidden: PositiveInt
    heads: PositiveInt
    layers: PositiveInt

    @model_validator(mode="after")
    def _width_divides(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        return self


class LessonSettings(Schema):
    sentences: PositiveInt
    """How many training sentences of each style the teacher rewrites."""
    agreement: Probability
    """The guide's probability of the target style that a rewrite needs, to be taught as a success."""


class EditSettings(Schema):
    lessons: LessonSettings
    vocabulary: VocabularySettings
    tags: PositiveInt
    network: TaggerSettings
    word_dropout: Dropout
    unknown_limit: Probability
    """A sentence with a greater share of unknown words is outside the model's domain."""
    choice: ChoiceSettings = ChoiceSettings()
    train: TrainSettings
    selection: SelectionSettings
