"""Parameters of the method `compact`."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from restyle.core.params import Probability, Schema
from restyle.nn.settings import Base, TrainSettings


class Size(Schema):
    """How a BART network is made small."""

    decoder_layers: Annotated[list[NonNegativeInt], Field(min_length=1)]
    """The layers to keep are counted from 0."""
    vocabulary: Annotated[int, Field(ge=300)]
    levels: Annotated[float, Field(gt=0, le=32)]
    """Stored values for each standard deviation of a row of weights. Twice as many cost one more bit a weight."""


Weights = dict[Literal["bias", "doubt", "share", "turned", "needed", "shortened", "marks_only"], float]


class Calibration(Schema):
    """A logistic regression from what is known of a rewrite to its confidence. `RewriteFeatures` explains the terms."""

    weights: Weights = Field(default={"bias": 1.0, "doubt": -1.0, "turned": 0.5, "needed": 0.25})
    styles: dict[str, Weights] = Field(default_factory=dict)
    """Each target style adds its own to the shared weights."""


class Decoding(Schema):
    beam: PositiveInt
    min_confidence: Probability
    """The default, below which a rewrite is not made."""
    calibration: Calibration = Calibration()
    ignores_capitals: list[str] = Field(default_factory=list)
    """Target styles that have nothing to do with SHOUTING. For those it is hidden from the network, and put back."""
    cannot_judge: dict[str, str] = Field(default_factory=dict)
    """What the network never learnt to see, for each style that this breaks. It calls no sentence in that style."""
    english_only: bool = False
    """Whether it judges no sentence in another language."""


class CompactSettings(Schema):
    base: Base
    size: Size
    frozen_layers: NonNegativeInt
    """The encoder's lowest, which are not trained."""
    epochs: PositiveFloat
    """The most passes over the examples, whatever `train.steps` allows."""
    train: TrainSettings
    decoding: Decoding
