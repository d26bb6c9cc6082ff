"""How a pretrained generator's rewrites are searched for, weighed and chosen."""

from pydantic import Field, PositiveInt

from restyle.core.params import Probability, Schema
from restyle.methods.confidence import Calibration


class Decoding(Schema):
    beam: PositiveInt
    """How many rewrites of a sentence are sought."""
    offers: PositiveInt = 2
    """How many of a sentence's likeliest rewrites can be chosen."""
    enough: Probability = 0.6
    """After a rewrite with this confidence, the next is not looked at."""
    hopeless: Probability = 0
    """Nor is any other sought, where the first rewrite has less confidence than this."""
    min_confidence: Probability
    """The default, below which a rewrite is not made."""
    calibration: Calibration = Calibration()
    ignores_capitals: list[str] = Field(default_factory=list)
    """Target styles that have nothing to do with SHOUTING. For those it is hidden from the network, and put back."""
    keeps_negation: list[str] = Field(default_factory=list)
    """Target styles that are no opinions, so that a rewrite which adds or drops a denial gives way to the next."""
    cannot_judge: dict[str, str] = Field(default_factory=dict)
    """What the network never learnt to see, for each style that this breaks. It calls no sentence in that style."""
    english_only: bool = False
    """Whether it judges no sentence in another language."""
    other_scripts: bool = False
    """Whether it reads a sentence that is not mostly in the Latin script."""
