"""Parameters of the training loop, of choice on dev, and of the TextCNN classifiers."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from restyle.core.params import Dropout, Schema, Seed
from restyle.core.vocabulary import VocabularySettings


class RuntimeSettings(Schema):
    device: Literal["auto", "cpu", "cuda"]
    deterministic: bool
    """Use only deterministic CUDA kernels. CPU runs always repeat."""
    checkpoint_seconds: NonNegativeFloat
    cuda_graphs: bool = False
    """Replay the steps of the `nar` method and of the auto-encoders as CUDA graphs."""


class TransformerSettings(Schema):
    width: PositiveInt
    hidden: PositiveInt
    heads: PositiveInt
    tie_output: bool
    """Use the embeddings as the output layer's weights."""

    @model_validator(mode="after")
    def _width_divides(self) -> Self:
        if self.width % self.heads or self.width % 2:
            raise ValueError(f"width ({self.width}) must be even and a multiple of heads ({self.heads})")
        return self


class PretrainedModel(Schema):
    model: str
    """A name on huggingface.co, or a local folder."""
    revision: str | None
    """This is a commit. None takes the newest at the time of the fetch. A local folder has none."""

    @property
    def files(self) -> list[str]:
        """The patterns of the files to fetch. Weights that would have to be unpickled are not among them."""
        return ["*.json", "*.txt", "*.model", "*.spm", "*.codes", "model*.safetensors", "*/model.safetensors"]


class Base(Schema):
    """The network that training starts from."""

    model: str | None
    """A name on huggingface.co, or a local folder. None is a tiny untrained network, for trying the pipeline."""
    revision: str | None
    frozen: Annotated[float, Field(ge=0, lt=1)] = 0
    """The share of its layers, from the bottom, that training leaves as they are. Each step is quicker for it."""


class TrainSettings(Schema):
    steps: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    warmup_steps: NonNegativeInt
    decay: Literal["none", "linear", "noam"]
    """After the warm-up, the rate stays, falls to 0, or falls by the inverse square root of the step."""
    beta2: Annotated[float, Field(gt=0, lt=1)]
    clip_norm: PositiveFloat
    evaluate_every: PositiveInt


class SelectionSettings(Schema):
    accuracy: Annotated[float, Field(ge=0, le=100)]
    """The selector's dev accuracy to reach. Beyond it, only self-BLEU counts."""
    sentences: PositiveInt
    """How many dev examples to rewrite at each evaluation."""


class ClassifierSettings(Schema):
    seed: Seed
    vocabulary: VocabularySettings
    embedding_size: PositiveInt
    widths: Annotated[list[PositiveInt], Field(min_length=1)]
    filters: PositiveInt
    dropout: Dropout
    word_dropout: Dropout
    train: TrainSettings
