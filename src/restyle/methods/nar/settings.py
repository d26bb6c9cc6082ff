"""Parameters of Ma and Li's models: the `nar` section, overlaid with a variant's and a corpus's own values."""

from typing import Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from restyle.core.params import Dropout, Probability, Schema
from restyle.core.vocabulary import VocabularySettings
from restyle.nn.settings import SelectionSettings, TrainSettings, TransformerSettings

RESCORER = "rescorer"
"""The folder, within a NAR model's, of the AR model that chooses its lengths."""


class NetworkSettings(TransformerSettings):
    layers: PositiveInt


class NoiseSettings(Schema):
    blank: Dropout
    swap: Dropout
    """The chance that a word is replaced by one typical of another style. Ma and Li have no such noise."""
    marked: Probability = 0.0
    """What is added to that chance for a word that only the sentence's own style uses."""
    focus: NonNegativeFloat = 0.0
    """The higher it is, the more the new words are those that only the other styles use."""
    drop: Dropout = 0.0
    insert: Dropout = 0.0
    """The chance that a word typical of another style is put before a token, at most twice in a sentence."""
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
    iterations: PositiveInt = 4
    """The paper's K: the passes of mask-predict."""


class InferenceSettings(Schema):
    """The values that replace those of `DecodingSettings` in a trained model. None keeps the model's."""

    length_radius: NonNegativeInt | None = None
    length_score: Literal["mean", "sum"] | None = None
    length_cost: NonNegativeFloat | None = None
    iterations: PositiveInt | None = None


class RedecodeSettings(InferenceSettings):
    weights: str
    """The variant that trains them."""
    rescorer: str | None = None
    """An autoregressive variant, whose likelihood of each candidate then chooses the length."""


class ContrastSettings(Schema):
    """Eq. 6. As printed, it has `score` sum and `anchor_weight` 1."""

    share: Probability = 0.3
    """The last part of training, which has the term. Every NAR variant's weights are chosen within this part."""
    margin: NonNegativeFloat = 1.0
    """This is the paper's η."""
    score: Literal["mean", "sum"] = "mean"
    anchor_weight: NonNegativeFloat = 0.5
    """The weight of the second term, which keeps the negative's probability from falling without end."""


class NarSettings(Schema):
    autoregressive: bool
    distillation: bool
    contrastive: bool = False
    iterative: bool = False
    vocabulary: VocabularySettings
    network: NetworkSettings
    noise: NoiseSettings
    decoding: DecodingSettings
    reconstruction_steps: NonNegativeInt
    """The first steps of `train.steps`, which use self-reconstruction alone."""
    style_weight: NonNegativeFloat
    """This is the paper's α."""
    temperature: PositiveFloat
    contrast: ContrastSettings = ContrastSettings()
    remask: Probability = 0.5
    """With iterative decoding, the chance that a word of a transfer is predicted again for the style loss."""
    train: TrainSettings
    selection: SelectionSettings

    @model_validator(mode="after")
    def _transfer_is_trained(self) -> Self:
        if self.reconstruction_steps >= self.train.steps:
            raise ValueError(
                f"reconstruction_steps ({self.reconstruction_steps}) must be below train.steps ({self.train.steps})"
            )
        return self

    @model_validator(mode="after")
    def _switches_fit(self) -> Self:
        if self.autoregressive and (self.contrastive or self.iterative):
            raise ValueError(
                "contrastive and iterative are switches of the NAR decoder, so autoregressive must be false"
            )
        if self.contrastive and self.contrast_start == self.train.steps:
            raise ValueError(f"contrast.share ({self.contrast.share}) leaves no step for contrastive learning")
        return self

    @property
    def contrast_start(self) -> int:
        """The first step of the last `contrast.share` of training."""
        return max(self.reconstruction_steps, self.train.steps - round(self.contrast.share * self.train.steps))

    def forks(self) -> dict[int, "NarSettings"]:
        """Return the steps at which variants part, each with the settings that have acted by then."""
        before_contrast = self.model_copy(update={"contrastive": False})
        before_transfer = before_contrast.model_copy(update={"distillation": False, "style_weight": 0.0})
        forks = {self.contrast_start: before_contrast, self.reconstruction_steps: before_transfer}
        return {} if self.autoregressive else {step: shared for step, shared in forks.items() if step}


class DistillSettings(Schema):
    teacher: str
    targets: Literal["greedy", "sampled"]
