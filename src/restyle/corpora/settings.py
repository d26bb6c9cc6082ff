"""The `corpora.NAME.data` section of params.yaml."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt, RootModel

from restyle.core.schema import Schema, Seed


class DemoData(Schema):
    source: Literal["demo"]
    sentences: PositiveInt
    """Training sentences drawn for each style, before the leak filter."""
    held_out: Annotated[int, Field(gt=0, le=5000)]
    """Dev sentences, and test sentences, for each style."""
    seed: Seed


class ReviewData(Schema):
    source: Literal["yelp", "yelp-small", "amazon", "amazon-small"]


class ParadetoxData(Schema):
    source: Literal["paradetox"]
    held_out: PositiveInt
    """Rows for dev, and rows for test."""
    seed: Seed


class GyafcData(Schema):
    source: Literal["gyafc"]
    folder: str | None
    """The user's GYAFC_Corpus folder. While it is None the grid leaves the corpus out."""
    domain: Literal["Family_Relationships", "Entertainment_Music"]


Data = Annotated[DemoData | ReviewData | ParadetoxData | GyafcData, Field(discriminator="source")]
DataSettings = RootModel[Data]
