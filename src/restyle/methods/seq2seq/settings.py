"""Parameters of the method `seq2seq`, whose variant is called `pretrained`."""

from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from restyle.core.schema import Probability, Schema
from restyle.nn.settings import TrainSettings


class Base(Schema):
    """The network that training starts from."""

    model: str | None
    """A name on huggingface.co, or a local folder. None is a tiny untrained network, for trying the pipeline."""
    revision: str | None


class CriticSettings(Schema):
    base: Base
    train: TrainSettings


class PairSettings(Schema):
    """What a model's rewrite must reach to be learnt from. Pairs from a file are taken as they are."""

    sentences: PositiveInt
    """How many of the teacher's rewrites to consider."""
    style: Probability
    """The critic's probability of the right style, for each side."""
    fluency: Probability
    """The share of real sentences that a rewrite must read as naturally as. Otherwise it is only learnt backwards."""
    overlap: Probability
    """The share of characters that the two sides have in common."""


class DecodingSettings(Schema):
    beam: PositiveInt
    likelihood: NonNegativeFloat
    """The weight of a candidate's mean log-probability, beside the log of the critic's confidence in it."""
    strength: Probability
    """The default. A rewrite is made if its confidence is at least 1 less the strength."""


class Seq2SeqSettings(Schema):
    base: Base
    lowercase: bool | Literal["auto"]
    """Learn from lower-case text, and give each rewrite its source's case. `auto` does so if the text has none."""
    critic: CriticSettings
    pairs: PairSettings
    epochs: PositiveFloat
    """The most passes over the pairs, whatever `train.steps` allows."""
    train: TrainSettings
    back_translation: NonNegativeInt
    """Where the teacher is a model: how many sentences the student rewrites, to learn from the best of them."""
    decoding: DecodingSettings
