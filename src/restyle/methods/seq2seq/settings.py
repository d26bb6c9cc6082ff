"""Parameters of the method `seq2seq`, whose variant is called `pretrained`."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from restyle.core.params import Probability, Schema
from restyle.methods.decoding import Decoding
from restyle.nn.settings import Base, PretrainedModel, TrainSettings


class CriticSettings(Schema):
    base: Base
    """A BERT-like encoder with a masked language model's weights, which also refills."""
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


class Seq2SeqSettings(Schema):
    base: PretrainedModel
    """A T5 of version 1.1, on huggingface.co or in a local folder, with model.safetensors and tokenizer.json."""
    from_default: bool = False
    """Go on from the default model's adapter, where `base` is that model's. Alone, it takes that model as it is."""
    lowercase: bool | Literal["auto"]
    """Take no lesson from the case of the text. `auto` does so if the text has none."""
    critic: CriticSettings
    pairs: PairSettings
    epochs: PositiveFloat
    """The most passes over the pairs, whatever `train.steps` allows."""
    train: TrainSettings
    decoding: Decoding

    @property
    def room(self) -> int:
        """How many pairs one pass can teach. A pair makes about two lessons."""
        return max(1, self.train.steps * self.train.batch_size // 2)
