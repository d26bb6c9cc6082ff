"""The model folder: `model.json`, and whatever else its method needs. Nothing in it is ever unpickled."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import Field

from restyle.core.errors import RestyleError
from restyle.core.params import S, Schema, parse
from restyle.core.storage import read_json, whole_folder, write_json, write_lines
from restyle.core.vocabulary import Vocabulary

FORMAT_VERSION = 3
DEFAULT_MODEL = Path(__file__).parent.parent / "bundled/default"
WEIGHTS = "weights.safetensors, and that model.json and vocabulary.txt belong with it"
"""What to check where weights will not load: their shapes come from the other two."""


@contextmanager
def create_model_folder(
    path: Path, kind: str, description: Schema, vocabulary: Vocabulary | None = None
) -> Iterator[Path]:
    """Yield a draft folder that lacks only its weights."""
    with whole_folder(path) as draft:
        write_json(draft / "model.json", {"format_version": FORMAT_VERSION, "kind": kind, **description.model_dump()})
        if vocabulary is not None:
            write_lines(draft / "vocabulary.txt", vocabulary.words)
        yield draft


def folder_digest(path: Path) -> str:
    """Return a hash that is equal for two model folders that hold the same files."""
    files = sorted(file for file in path.rglob("[!.]*") if file.is_file())
    return hashlib.sha256(b"".join(hashlib.sha256(file.read_bytes()).digest() for file in files)).hexdigest()[:16]


def model_kind(path: Path) -> str:
    return str(_read_header(path)["kind"])


def read_description(path: Path, kind: str, schema: type[S]) -> S:
    """Read the description of a folder that must hold a model of this `kind`."""
    values = _read_header(path)
    del values["format_version"]
    if (found := values.pop("kind")) != kind:
        raise RestyleError(f"{path} holds a '{found}' model, and a '{kind}' model is needed here.")
    return parse(schema, values, str(path / "model.json"))


def open_model_folder(path: Path, kind: str, schema: type[S]) -> tuple[S, Vocabulary]:
    """Read a model's description and, if it has one, its vocabulary."""
    description = read_description(path, kind, schema)
    with reporting_damage(path, ValueError, file="vocabulary.txt"):
        # Git and editors on Windows may change its line endings, or add a byte-order mark.
        words = [word for word in (path / "vocabulary.txt").read_text(encoding="utf-8-sig").split("\n") if word]
        if len(set(words)) < len(words):
            raise ValueError("a word is listed twice")
    return description, Vocabulary(words)


@contextmanager
def reporting_damage(path: Path, *errors: type[Exception], file: str = "") -> Iterator[None]:
    """Report a missing file, or any of `errors`, as damage to that `file` of the model folder at `path`."""
    damage: tuple[type[Exception], ...] = (FileNotFoundError, *errors)
    try:
        yield
    except damage as error:
        cause = "it is missing" if file and isinstance(error, FileNotFoundError) else " ".join(str(error).split())
        where = f": check {file}" if file else ""
        raise RestyleError(
            f"The model folder {path} is damaged{where} ({cause:.300}). Copy or train it again."
        ) from None


def _read_header(path: Path) -> dict[str, Any]:
    if not (path / "model.json").is_file():
        raise RestyleError(f"{path} is not a model folder: it has no model.json.")
    with reporting_damage(path, ValueError, KeyError, TypeError, file="model.json"):
        values = dict(read_json(path / "model.json"))
        if values["format_version"] > FORMAT_VERSION:
            raise RestyleError(
                f"{path} has format version {values['format_version']}, and this restyle reads up to "
                f"{FORMAT_VERSION}. Upgrade restyle."
            )
        return {**values, "kind": values["kind"]}


_FILE = "training.json"


class TrainingFindings(Schema):
    faults: list[str] = Field(default_factory=list)
    """Why its verdict was "not fit to use". A model that passed has none."""
    opinion: bool = False
    """Whether its styles differ in what they affirm and deny, as praise and blame do."""

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, self.model_dump())

    @classmethod
    def load(cls, folder: Path) -> "TrainingFindings":
        """Read what `restyle train` found about a model. One from the pipeline, or a bundled one, has no findings."""
        if not (folder / _FILE).exists():
            return cls()
        with reporting_damage(folder, ValueError, file=_FILE):
            return parse(cls, read_json(folder / _FILE), str(folder / _FILE))
