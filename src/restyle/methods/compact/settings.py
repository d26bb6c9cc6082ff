"""Parameters of the method `compact`."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat

from restyle.core.params import Schema
from restyle.methods.decoding import Decoding
from restyle.nn.settings import Base, TrainSettings


class Size(Schema):
    """How a BART network is made small."""

    decoder_layers: Annotated[list[NonNegativeInt], Field(min_length=1)]
    """The layers to keep are counted from 0."""
    vocabulary: Annotated[int, Field(ge=300)]
    levels: Annotated[float, Field(gt=0, le=32)]
    """Stored values for each standard deviation of a row of weights. Twice as many cost one more bit a weight."""


class CompactSettings(Schema):
    base: Base
    size: Size
    frozen_layers: NonNegativeInt
    """The encoder's lowest, which are not trained."""
    epochs: PositiveFloat
    """The most passes over the examples, whatever `train.steps` allows."""
    train: TrainSettings
    decoding: Decoding
