"""Folders that hold a user's text, which only that user may open."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Holds the converted judges, their answers, and the batches of interrupted runs. It is safe to delete."""
    return Path(os.environ.get("RESTYLE_CACHE") or user_cache_path("restyle"))


def make_private(folder: Path) -> Path:
    """Create the folder if it is not there, and close it to other users."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(PermissionError):  # Some drives have no modes.
        folder.chmod(0o700)
    return folder


def is_public(path: Path) -> bool:
    """Whether every user may read the file, or the folder and all that is in it."""
    return all(each.stat().st_mode & stat.S_IROTH for each in (path, *(path.rglob("*") if path.is_dir() else ())))


def private_path(model: Path) -> Path:
    """Where the text that a model learnt from is kept. It is beside the model folder, so that can be shared."""
    model = model.resolve()
    return model.with_name(f"{model.name}.private")


def private_folder(model: Path) -> Path:
    """As `private_path`, and the folder is there."""
    return make_private(private_path(model))
