"""The `corpora.NAME.data` section of params.yaml."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveInt, RootModel

from restyle.core.params import Schema, Seed


class DemoData(Schema):
    source: Literal["demo"]
    sentences: PositiveInt
    """Training sentences drawn for each style, before the leak filter."""
    held_out: Annotated[int, Field(gt=0, le=5000)]
    """Dev sentences, and test sentences, for each style."""
    seed: Seed


class ReviewData(Schema):
    source: Literal["yelp", "yelp-small", "amazon", "amazon-small"]
    train_step: PositiveInt = 1
    """4 keeps every fourth training sentence, to show what more text is worth."""
    test_step: PositiveInt = 1
    """2 keeps every second test sentence, which halves the time of scoring. The rest stay out of training too."""
    released: list[str] | None = None
    """The other authors' systems to score. None is all of them."""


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


class FilesData(Schema):
    """A user's own corpus."""

    source: Literal["files"]
    path: Annotated[str, Field(min_length=1)]
    """A table, or a folder of STYLE.txt files."""
    sheet: str | None = None
    text_column: str | None = None
    style_column: str | None = None
    """None looks for the usual names."""
    encoding: str = "utf-8"
    plain_quotes: bool = False
    tokenizer: Literal["auto", "words", "characters"] = "auto"
    held_out: PositiveInt = 500
    """Sentences of each style to draw for dev, and for test, but never over a tenth of its texts."""
    seed: Seed = 0


Data = Annotated[DemoData | ReviewData | ParadetoxData | GyafcData | FilesData, Field(discriminator="source")]
DataSettings = RootModel[Data]


def own_files(data: Data) -> Path | None:
    """Return the user's file or folder that a corpus is read from, unless it is downloaded or generated."""
    if isinstance(data, GyafcData) and data.folder:
        return Path(data.folder).expanduser() / data.domain
    return Path(data.path).expanduser() if isinstance(data, FilesData) else None
