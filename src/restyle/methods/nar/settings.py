"""Parameters of Ma and Li's models: the `nar` section, overlaid with a variant's and a corpus's own values."""

from typing import Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from restyle.core.schema import Dropout, Schema
from restyle.nn.settings import SelectionSettings, TrainSettings
from restyle.text.vocabulary import VocabularySettings


class NetworkSettings(Schema):
    width: PositiveInt
    hidden: PositiveInt
    heads: PositiveInt
    layers: PositiveInt
    tie_output: bool
    """Use the embeddings as the output layer's weights."""

    @model_validator(mode="after")
    def _width_divides(self) -> Self:
        if self.width % self.heads or self.width % 2:
            raise ValueError(f"width ({self.width}) must be even and a multiple of heads ({self.heads})")
        return self


class NoiseSettings(Schema):
    blank: Dropout
    swap: Dropout
    """The chance that a word is replaced by one typical of another style. Ma and Li have no such noise."""
    shuffle_window: PositiveInt
    """A word moves by fewer than this many places, so 1 is no shuffle."""


class DecodingSettings(Schema):
    length_radius: NonNegativeInt
    """The paper's B: a NAR model tries every length within B of the source's."""
    length_score: Literal["mean", "sum"]
    length_cost: NonNegativeFloat
    """Taken from a candidate's score for each token that it is longer or shorter than its source. The paper has 0."""
    extra_tokens: NonNegativeInt
    """How much longer than its source an AR output may be."""


class NarSettings(Schema):
    autoregressive: bool
    distillation: bool
    vocabulary: VocabularySettings
    network: NetworkSettings
    noise: NoiseSettings
    decoding: DecodingSettings
    reconstruction_steps: NonNegativeInt
    """The first steps of `train.steps`, which use self-reconstruction alone."""
    style_weight: NonNegativeFloat
    """The paper's α."""
    temperature: PositiveFloat
    train: TrainSettings
    selection: SelectionSettings

    @model_validator(mode="after")
    def _transfer_is_trained(self) -> Self:
        if self.reconstruction_steps >= self.train.steps:
            raise ValueError(
                f"reconstruction_steps ({self.reconstruction_steps}) must be below train.steps ({self.train.steps})"
            )
        return self


class DistillSettings(Schema):
    teacher: str
    targets: Literal["greedy", "sampled"]
