"""The settings of the default model, which are in bundling/default/recipe.yaml."""

from default import DATA
from restyle.core.params import Schema, parse, read_yaml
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


def teaching() -> Teaching:
    return parse(Teaching, read_yaml(DATA / "recipe.yaml")["teaching"], "recipe.yaml")


def round_settings(name: str) -> TrainSettings:
    return parse(TrainSettings, read_yaml(DATA / "recipe.yaml")[name], "recipe.yaml")
