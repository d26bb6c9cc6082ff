"""What every stage script shares: its parameters, its folders, and how it ends."""

import gc
import hashlib
import json
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from restyle.core.errors import RestyleError, exit_on_error
from restyle.core.params import Params


class Stage:
    """The paths here are the ones that dvc.yaml declares."""

    def __init__(self, corpus: str) -> None:
        self.params = Params.load()
        self.profile = self.params.value("profile")
        self.folder = Path("data", self.profile, corpus)
        self.raw, self.text, self.test, self.judges = (self.folder / name for name in ("raw", "text", "test", "judges"))
        self.judge_cache = Path("data", "_cache", f"{corpus}.sqlite")
        self.checkpoints: list[Path] = []

    def model(self, variant: str, seed: int) -> Path:
        return self.folder / "models" / f"{variant}-s{seed}"

    def outputs(self, variant: str, seed: int) -> Path:
        return self.folder / "outputs" / f"{variant}-s{seed}.txt"

    def decoding(self, variant: str, seed: int) -> Path:
        """What it took to write `outputs`."""
        return self.outputs(variant, seed).with_suffix(".json")

    def distilled(self, seed: int) -> Path:
        return self.folder / "distilled" / f"s{seed}"

    def curve(self, model: Path) -> Path:
        return self.folder / "curves" / f"{model.name}.csv"

    def scores(self, corpus: str, group: str) -> Path:
        return Path("data", self.profile, "_scores", corpus, f"{group}.json")

    def checkpoint(self, inputs: list[Path]) -> Path:
        """A path that only a run with these arguments, parameters read so far, inputs and code would choose."""
        self.checkpoints.append(Path("data", "_checkpoints", _name([sys.argv, self.params.used], inputs)))
        return self.checkpoints[-1]

    def shared_checkpoint(self, values: Any, inputs: list[Path]) -> Path:
        """A path that every run with these values, inputs and code chooses. It outlives the stage."""
        return Path("data", "_cache", "starts", _name(values, inputs))


def _name(values: Any, inputs: list[Path]) -> str:
    digest = hashlib.sha256(json.dumps(values, sort_keys=True).encode())
    code = [Path(str(module.__file__)) for name, module in sys.modules.items() if name.startswith("restyle.")]
    for file in [Path(sys.argv[0]), *sorted(code), *(file for path in inputs for file in sorted(path.rglob("*")))]:
        if file.is_file():
            digest.update(hashlib.sha256(file.read_bytes()).digest())
    return f"{digest.hexdigest()[:20]}.pt"


@contextmanager
def running(corpus: str = "") -> Iterator[Stage]:
    """Run a stage. It fails if its parameters change meanwhile, or DVC would record them against this result."""
    stage = Stage(corpus)
    try:
        yield stage
    except sqlite3.DatabaseError as error:  # A full disk, for one.
        raise RestyleError(f"{stage.judge_cache}: {error}. It is only a cache, and safe to delete.") from None
    now = Params.load()
    for key, value in stage.params.used.items():
        if now.value(key) != value:
            raise RestyleError(f"params.yaml: {key} changed while this stage ran. Run the pipeline again.")
    for checkpoint in stage.checkpoints:
        checkpoint.unlink(missing_ok=True)


def launch(main: Callable[..., None]) -> None:
    """Call `main` with the command line's arguments."""
    gc.freeze()  # What the imports made is never garbage, and going through it again takes a stage half a second.
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    with exit_on_error():
        app()
