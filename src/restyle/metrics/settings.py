"""Parameters of the judges and the yardsticks."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from restyle.core.params import Dropout, Schema, Seed
from restyle.core.vocabulary import VocabularySettings
from restyle.nn.settings import PretrainedModel, TrainSettings


class FastTextSettings(Schema):
    seed: Seed
    dimension: PositiveInt
    epochs: PositiveInt
    learning_rate: PositiveFloat
    word_ngrams: PositiveInt
    buckets: PositiveInt


class GruSettings(Schema):
    seed: Seed
    vocabulary: VocabularySettings
    embedding_size: PositiveInt
    hidden: PositiveInt
    dropout: Dropout
    train: TrainSettings


class NgramSettings(Schema):
    order: Annotated[int, Field(ge=2, le=6)]
    """kenlm reads models of order 2 to 6."""


class VectorSettings(Schema):
    seed: Seed
    """It orders the sentences. fastText's own seed is fixed for word vectors."""
    dimension: PositiveInt
    epochs: PositiveInt
    min_count: PositiveInt


class OutsideClassifier(PretrainedModel):
    labels: dict[str, str | None]
    """The model's label for each style. None is the style of a text that has none of the other styles' labels."""


class PretrainedSettings(Schema):
    """The pretrained judges. None leaves a column blank."""

    outside: OutsideClassifier | None
    similarity: PretrainedModel | None
    fluency: PretrainedModel | None

    @property
    def uses_hub(self) -> bool:
        """Where it is False the project may be offline, so the judges of quality are left out too."""
        return any(pin and not Path(pin.model).is_dir() for pin in (self.similarity, self.fluency))


class YardstickSettings(Schema):
    append_words: PositiveInt
    delete_ratio: Annotated[float, Field(gt=1)]
    """`delete` drops a word that is this many times likelier in its own style than in the target's."""
    smoothing: PositiveFloat
    """Added to each word's count in each style, so that a rare word points nowhere."""
