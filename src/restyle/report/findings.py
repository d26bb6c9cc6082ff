"""All that one corpus's tables and figures are made from, with any ratings and timings. It is what gets published."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import pandas as pd
from pydantic import BaseModel, PositiveFloat

from restyle.core.errors import RestyleError
from restyle.core.params import Schema, parse
from restyle.core.storage import read_json, whole_folder, write_json
from restyle.report.results import VariantSummary, csv_text, write_text

Aspect = Literal["style", "content", "fluency"]


class Attachment(BaseModel):
    format: Literal[1]
    corpus: str
    profile: str | None = None


class Rating(BaseModel):
    mean: float
    p: float | None


class Ratings(Attachment):
    raters: int
    sentences: int
    scale: tuple[int, int]
    made_up: bool
    baseline: str | None
    kappa: dict[Aspect, float | None]
    systems: dict[str, dict[Aspect, Rating]]
    model_seed: int | None = None
    lines: list[int] = []
    """These lines of the test set were rated."""
    rated: dict[str, str] = {}
    """By system, a digest of its rewrites as the raters saw them."""


class Latency(BaseModel):
    median: PositiveFloat
    p95: PositiveFloat


class Throughput(BaseModel):
    batch: int
    sentences_per_second: PositiveFloat


class Timing(BaseModel):
    system: str
    device: Literal["cpu", "cuda"]
    threads: int
    latency_ms: Latency
    throughput: Throughput


class Hardware(BaseModel, extra="allow"):
    cpu: str
    cores: int
    gpu: str | None

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.cpu, f"{self.cores} core{'s' * (self.cores != 1)}", self.gpu]))


class Speed(Attachment):
    hardware: Hardware
    systems: list[Timing]
    models: dict[str, str] = {}
    """By system, a digest of the model folder that was timed."""


A = TypeVar("A", bound=Attachment)


def read_attachment(kind: type[A], path: Path, corpus: str, profile: str) -> A | None:
    """Read a file of timings or ratings. Return None if there is none, or it is about another profile's models."""
    if not path.exists():
        return None
    try:
        attachment = parse(kind, read_json(path), str(path))
    except ValueError as error:
        raise RestyleError(f"{path} is not valid JSON: {error}. Write it again, or remove it.") from None
    if attachment.corpus != corpus:
        raise RestyleError(f"{path} is about the corpus {attachment.corpus}, not {corpus}. Rename or remove it.")
    return attachment if attachment.profile in (None, profile) else None


PLOTTED = ("sweeps", "robustness", "curves")
"""These frames come from a model's own stages, and have a row's `system` and `seed`."""
_FRAMES = ("scores", "intervals", "tests", *PLOTTED)
_TEXT = ("corpus", "system", "origin", "training_text", "column", "against", "rival", "part")


class About(Schema):
    format: Literal[1] = 1
    corpus: str
    profile: str
    source: str
    training_text: str
    variants: dict[str, VariantSummary]
    seeds: list[int]
    sizes: dict[str, dict[str, int]]
    """Sentences, by style and split."""
    resamples: int
    source_accuracy: dict[str, float]
    signatures: dict[str, str]


class ComparedSentence(Schema):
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
    examples: list[ComparedSentence]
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
        return cls(
            about=about,
            examples=read_sentences(path / "examples.json"),
            ratings=read_attachment(Ratings, path / "ratings.json", about.corpus, about.profile),
            speed=read_attachment(Speed, path / "speed.json", about.corpus, about.profile),
            **{name: read_frame(path / f"{name}.csv") for name in _FRAMES},
        )

    def systems(self, *origins: str) -> list[str]:
        return list(self.scores.loc[self.scores["origin"].isin(origins), "system"])

    def trained(self, *methods: str) -> list[str]:
        return [name for name, variant in self.about.variants.items() if variant.method in methods]

    def measured(self) -> pd.DataFrame:
        """Return the scores by system, less the quoted ones."""
        return self.scores[self.scores["origin"] != "quoted"].set_index("system")

    def filled(self, *columns: str) -> list[str]:
        """Return the columns, among these, in which some system has a score."""
        return [column for column in columns if column in self.scores and self.measured()[column].notna().any()]


def read_frame(path: Path) -> pd.DataFrame:
    return pd.read_csv(
        path, dtype={"seeds": "Int64", **dict.fromkeys(_TEXT, str)}, keep_default_na=False, na_values=[""]
    )


def read_sentences(path: Path) -> list[ComparedSentence]:
    return [parse(ComparedSentence, sentence, str(path)) for sentence in read_json(path)]
