"""What the report reads of the files that `restyle ratings score` and `restyle bench` write."""

from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, PositiveFloat

from restyle.core.errors import RestyleError
from restyle.core.schema import parse
from restyle.store.atomic import read_json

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
    """Those of the test set that were rated."""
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
        return ", ".join(filter(None, [self.cpu, f"{self.cores} cores", self.gpu]))


class Speed(Attachment):
    hardware: Hardware
    systems: list[Timing]
    models: dict[str, str] = {}
    """By system, a digest of the model folder that was timed."""


A = TypeVar("A", bound=Attachment)


def read_attachment(kind: type[A], path: Path, corpus: str, profile: str) -> A | None:
    """None where there is no file, or it is about another profile's models."""
    if not path.exists():
        return None
    try:
        attachment = parse(kind, read_json(path), str(path))
    except ValueError as error:
        raise RestyleError(f"{path} is not valid JSON: {error}. Write it again, or remove it.") from None
    if attachment.corpus != corpus:
        raise RestyleError(f"{path} is about the corpus {attachment.corpus}, not {corpus}. Rename or remove it.")
    return attachment if attachment.profile in (None, profile) else None
