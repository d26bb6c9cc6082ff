"""The key of a study: which systems wrote the rewrite in each row of each sheet."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt, model_validator

from restyle.core.errors import RestyleError
from restyle.core.params import Schema, parse
from restyle.core.storage import read_json

FORMAT = 1
"""The key and its sheets share one version. A sheet means nothing without its key."""
KEY, SHEETS = "key.json", "sheets"
ASPECTS = ("style", "content", "fluency")
SCALE = range(1, 6)
ID, SOURCE, TARGET, REWRITE = "id", "original", "target style", "rewrite"
"""A sheet's columns, before those of the aspects."""


class RatedRewrite(Schema):
    text: str
    systems: list[str]
    """All that wrote this text. They share its ratings."""
    ids: list[str]
    """Its row's id in each rater's sheet. A sheet is in the order of its ids."""


class RatedSentence(Schema):
    line: int
    """Lines are counted from 1, in the test set and the files of outputs."""
    source: str
    style: str
    to: str
    rewrites: list[RatedRewrite]


class Key(Schema):
    format: int
    corpus: str
    profile: str
    seed: int
    model_seed: int | None
    raters: PositiveInt
    systems: list[str]
    sentences: Annotated[list[RatedSentence], Field(min_length=1)]

    @property
    def rewrites(self) -> list[RatedRewrite]:
        return [rewrite for sentence in self.sentences for rewrite in sentence.rewrites]

    @model_validator(mode="after")
    def _is_whole(self) -> "Key":
        for sentence in self.sentences:
            if sorted(system for rewrite in sentence.rewrites for system in rewrite.systems) != sorted(self.systems):
                raise ValueError(f"the sentence of line {sentence.line} does not have each system once")
            if any(len(rewrite.ids) != self.raters for rewrite in sentence.rewrites):
                raise ValueError(f"the sentence of line {sentence.line} does not have an id for each rater")
        return self


def text_digest(texts: Iterable[str]) -> str:
    """Return a hash that is equal for the same rewrites in the same order."""
    return hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()[:16]


def read_key(study: Path) -> Key:
    """Read the key in a folder that `export` wrote."""
    path = study / KEY
    if not path.is_file():
        raise RestyleError(
            f"{study} has no {KEY}. Name the folder that `restyle ratings export` wrote, then any sheets."
        )
    try:
        values = read_json(path)
    except ValueError as error:
        raise RestyleError(f"{path} is damaged ({error}). Restore it from a copy.") from None
    if isinstance(values, dict) and isinstance(values.get("format"), int) and values["format"] > FORMAT:
        raise RestyleError(f"{path} has format {values['format']}, and this release reads {FORMAT}. Upgrade restyle.")
    return parse(Key, values, str(path))
