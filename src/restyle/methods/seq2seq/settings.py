"""Parameters of the method `seq2seq`, whose variant is called `pretrained`."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from restyle.core.params import Probability, Schema
from restyle.nn.settings import Base, TrainSettings


class CriticSettings(Schema):
    base: Base
    train: TrainSettings
    from_people: bool = False
    """Take half of its sentences from the published sets of `pairs.people`. That helps where the labels are noisy."""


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
    refilled: NonNegativeInt = 0
    """How many sentences to rewrite by masking and refilling, with the network that the critic starts from."""
    people: list[Literal["corpus", "cebab", "kaushik"]] = Field(default_factory=list)
    """People's pairs to learn from as well: the corpus's own, or published sets."""
    people_pairs: PositiveInt = 3000
    """How many pairs of the published sets to consider."""


class DecodingSettings(Schema):
    beam: PositiveInt
    likelihood: NonNegativeFloat
    """The weight of a candidate's mean log-probability, beside the log of the critic's confidence in it."""
    strength: Probability
    """By default, a rewrite is made if its confidence is at least 1 less this strength."""
    enough: Probability = 1
    """Below 1, the likeliest rewrite is tried alone first, and the search ends at a rewrite with this confidence."""
    widest: NonNegativeInt = 0
    """A wider beam, for a sentence whose best rewrite is more likely wrong than right."""
    rounds: PositiveInt = 1
    """Above 1, the best rewrite is rewritten again, which can turn a clause that the first round left."""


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
    """How many training sentences it rewrites after its first round, to learn from the best of them."""
    decoding: DecodingSettings
