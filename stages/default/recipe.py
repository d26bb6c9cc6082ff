"""The settings of the default model, which are in bundling/default/recipe.yaml."""

from default import DATA
from restyle.core.params import Schema, parse, read_yaml
from restyle.methods.decoding import Decoding
from restyle.nn.settings import PretrainedModel, TrainSettings


class Teaching(Schema):
    base: PretrainedModel
    rank: int
    seed: int
    ignores_capitals: list[str]
    written: dict[str, int]
    """How many pairs to draw from the model-written lines, by the pattern of their files."""
    dev: int
    """How many lessons of each round are held out to watch the loss."""


class Refining(Schema):
    written: dict[str, int]
    """As in `Teaching`, but from files that the first two rounds did not use."""
    written_unchanged: int
    """How many of those pairs' targets also teach that a sentence needs no change."""
    real_unchanged: int
    """How many real sentences that need no change are taught again, since few of the graded ones are such."""
    dev: int
    """How many graded sentences are held out to watch the loss."""


class Choice(Schema):
    enough: float
    """After a rewrite with this confidence, the next is not checked."""
    hopeless: float
    """Where the first rewrite has less confidence than this, no other is sought."""
    precision: float
    """The threshold is the lowest at which this share of each style's rewrites of dev is keepable."""
    unchanged: float
    """It must also leave this share of the sentences that need no change."""


def choice() -> Choice:
    return parse(Choice, read_yaml(DATA / "recipe.yaml")["choice"], "recipe.yaml")


def decoding() -> Decoding:
    """Return the settings of the search, with no threshold as yet."""
    own = {"ignores_capitals": teaching().ignores_capitals, "min_confidence": 0}
    return parse(Decoding, read_yaml(DATA / "recipe.yaml")["decoding"] | own, "recipe.yaml")


def teaching() -> Teaching:
    return parse(Teaching, read_yaml(DATA / "recipe.yaml")["teaching"], "recipe.yaml")


def refining() -> Refining:
    return parse(Refining, read_yaml(DATA / "recipe.yaml")["refining"], "recipe.yaml")


def to_grade(name: str) -> dict[str, dict[str, int]]:
    """Return how many sentences the adapter of this round rewrites for grading, by their origin and target style."""
    return dict(read_yaml(DATA / "recipe.yaml")["to_grade"][name])


def round_settings(name: str) -> TrainSettings:
    return parse(TrainSettings, read_yaml(DATA / "recipe.yaml")[name], "recipe.yaml")
