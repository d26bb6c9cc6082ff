"""All that one corpus's tables and figures are made from. It is what gets published."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from restyle.core.schema import Schema, parse
from restyle.report.attachments import Ratings, Speed, read_attachment
from restyle.report.table import csv_text, write_text
from restyle.report.variants import Variant
from restyle.store.atomic import read_json, whole_folder, write_json

_FRAMES = ("scores", "intervals", "tests", "sweeps", "robustness", "curves")
_TEXT = ("corpus", "system", "origin", "training_text", "column", "against", "rival", "part")


class About(Schema):
    format: Literal[1] = 1
    corpus: str
    profile: str
    source: str
    training_text: str
    variants: dict[str, Variant]
    seeds: list[int]
    sizes: dict[str, dict[str, int]]
    """Sentences, by style and split."""
    resamples: int
    source_accuracy: dict[str, float]
    signatures: dict[str, str]


class Sentence(Schema):
    """A test sentence, and what each system made of it. A variant's output is that of its first seed."""

    source: str
    style: str
    to: str
    outputs: dict[str, str]
    missed: list[str]
    """The systems whose output the judge does not put in the target style."""


@dataclass(frozen=True)
class Findings:
    about: About
    scores: pd.DataFrame
    """The rows of results.csv, less rounded."""
    intervals: pd.DataFrame
    tests: pd.DataFrame
    sweeps: pd.DataFrame
    """Test scores at each strength."""
    robustness: pd.DataFrame
    curves: pd.DataFrame
    examples: list[Sentence]
    ratings: Ratings | None = None
    speed: Speed | None = None

    def save(self, path: Path) -> None:
        with whole_folder(path) as draft:
            write_json(draft / "about.json", self.about.model_dump())
            write_json(draft / "examples.json", [example.model_dump() for example in self.examples])
            for name in _FRAMES:
                write_text(draft / f"{name}.csv", csv_text(getattr(self, name).round(6)))
            for name in ("ratings", "speed"):
                if attachment := getattr(self, name):
                    write_json(draft / f"{name}.json", attachment.model_dump())

    @classmethod
    def load(cls, path: Path) -> "Findings":
        about = parse(About, read_json(path / "about.json"), str(path / "about.json"))
        types = {"seeds": "Int64", **dict.fromkeys(_TEXT, str)}
        return cls(
            about=about,
            examples=read_sentences(path / "examples.json"),
            ratings=read_attachment(Ratings, path / "ratings.json", about.corpus, about.profile),
            speed=read_attachment(Speed, path / "speed.json", about.corpus, about.profile),
            **{
                name: pd.read_csv(path / f"{name}.csv", dtype=types, keep_default_na=False, na_values=[""])
                for name in _FRAMES
            },
        )

    def systems(self, *origins: str) -> list[str]:
        return list(self.scores.loc[self.scores["origin"].isin(origins), "system"])

    def trained(self, *methods: str) -> list[str]:
        return [name for name, variant in self.about.variants.items() if variant.method in methods]

    def measured(self) -> pd.DataFrame:
        """The scores by system, less the quoted ones."""
        return self.scores[self.scores["origin"] != "quoted"].set_index("system")

    def filled(self, *columns: str) -> list[str]:
        """Those of the columns that some system has a score in. Data that was published earlier lacks some."""
        return [column for column in columns if column in self.scores and self.measured()[column].notna().any()]


def read_sentences(path: Path) -> list[Sentence]:
    return [parse(Sentence, sentence, str(path)) for sentence in read_json(path)]
