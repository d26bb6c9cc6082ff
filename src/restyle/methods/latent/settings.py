"""Parameters of Fan et al.'s models: the `latent` section, overlaid with a variant's and a corpus's own values."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from restyle.core.params import Dropout, Schema, Seed
from restyle.core.vocabulary import VocabularySettings
from restyle.nn.settings import PretrainedModel, SelectionSettings, TrainSettings, TransformerSettings

Sizes = Annotated[list[PositiveInt], Field(min_length=1)]

Confidence = Annotated[float, Field(gt=0, lt=1)]


class EmbeddingSettings(PretrainedModel):
    """A sentence-transformers model, and the text that it embeds."""

    sentences: PositiveInt | None
    """How many training sentences of each style to retrieve among. None takes them all."""
    seed: Seed


class PairSettings(Schema):
    threshold: Annotated[float, Field(ge=-1, lt=1)]
    """The paper's β: a pair is kept if its cosine is above this."""
    exact_up_to: NonNegativeInt
    """A search among more sentences than this is approximate."""
    probes: PositiveInt
    """How many of the approximate index's cells a query visits."""
    recall_queries: PositiveInt
    """How many queries of each style are also answered exactly, to measure the approximate index."""


class RetrievalSettings(Schema):
    embedding: EmbeddingSettings
    pairs: PairSettings


class NetworkSettings(TransformerSettings):
    encoder_layers: PositiveInt
    decoder_layers: PositiveInt
    encoder_dropout: Dropout
    decoder_dropout: Dropout
    latent_size: PositiveInt
    """The size of z. Where it is not `width`, a linear layer precedes the sigmoid."""
    centre: bool
    """Sum sigmoid − 1/2, so that the direction of z does not mostly tell the sentence's length."""
    position_gates: NonNegativeInt = 0
    """How many positions have a learnt vector, which scales what they write to z and read from it. They repeat."""


class ContrastSettings(Schema):
    weight: NonNegativeFloat
    """This is the paper's λ."""
    temperature: PositiveFloat
    batch_size: Annotated[int, Field(ge=2)]
    """The paper's N: pairs in a batch of each contrastive term."""
    reduction: Literal["mean", "sum"]


class AutoencoderSettings(Schema):
    contrastive: bool
    vocabulary: VocabularySettings
    network: NetworkSettings
    label_smoothing: Dropout
    noise: NonNegativeFloat = 0.0
    """Gaussian noise on the z that the decoder learns from, in standard deviations of each of its dimensions."""
    contrast: ContrastSettings
    extra_tokens: NonNegativeInt
    """How much longer than its source an output may be."""
    dev_sentences: PositiveInt
    """How many dev sentences to reconstruct at each evaluation."""
    train: TrainSettings

    @model_validator(mode="after")
    def _views_differ(self) -> Self:
        if self.contrastive and not self.network.encoder_dropout:
            raise ValueError("a contrastive auto-encoder needs network.encoder_dropout above 0, for its dropout pairs")
        return self


class MlpSettings(Schema):
    hidden: Sizes
    train: TrainSettings


class SiameseSettings(Schema):
    extractor: Sizes
    """The sizes of f's layers. The last is the size of e."""
    predictor: PositiveInt
    """The size of h's hidden layer."""
    dropout: Dropout
    temperature: PositiveFloat
    positives: PositiveInt
    """This is the paper's n."""
    negatives: PositiveInt
    """This is the paper's m."""
    train: TrainSettings

    @model_validator(mode="after")
    def _batch_has_statistics(self) -> Self:
        if self.train.batch_size < 2:
            raise ValueError("train.batch_size must be 2 or more, for batch normalisation")
        return self


class LatentClassifierSettings(Schema):
    kind: Literal["mlp", "siamese"]
    sentences: PositiveInt | None
    """How many training sentences of each style to learn from. None takes them all."""
    noise: NonNegativeFloat
    """Gaussian noise on the training latents, in standard deviations of each of their dimensions."""
    mlp: MlpSettings
    siamese: SiameseSettings

    @property
    def loop(self) -> TrainSettings:
        return self.siamese.train if self.kind == "siamese" else self.mlp.train


class FgimSettings(Schema):
    weights: Annotated[list[PositiveFloat], Field(min_length=1)]
    steps: PositiveInt
    """Each weight gets this many steps."""
    decay: Annotated[float, Field(gt=0, le=1)]


class EditingSettings(Schema):
    optimizer: Literal["adam", "fgim", "steady"]
    stop: Literal["latent", "output", "never"]
    """What the classifier must put in the target style for a sentence to stop: z, or z's decoded sentence."""
    confidence: Confidence
    """The probability that it must give that style."""
    other_confidences: list[Confidence] = Field(default_factory=list)
    """These are tried on dev as well."""
    rates: Annotated[list[PositiveFloat], Field(min_length=1)]
    """Adam's rates, factors of FGIM's weights, or the sizes of a steady step, to try on dev."""
    steps: Sizes
    """The limits on a sentence's steps to try on dev."""
    fgim: FgimSettings


class RobustnessSettings(Schema):
    rate: PositiveFloat
    steps: Sizes
    """The numbers of steps after which to count attacks. No sentence stops early."""


class LatentSettings(Schema):
    retrieval: RetrievalSettings
    autoencoder: AutoencoderSettings
    classifier: LatentClassifierSettings
    editing: EditingSettings
    selection: SelectionSettings
    robustness: RobustnessSettings
