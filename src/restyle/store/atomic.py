"""Writes that appear whole or not at all."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a draft path, which replaces `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.partial")
    _remove(draft)  # A killed process may have left one.
    try:
        yield draft
        for file in draft.rglob("*") if draft.is_dir() else [draft]:
            if file.is_file():
                with file.open("rb+") as stream:
                    os.fsync(stream.fileno())
        if draft.is_dir() and path.exists():
            # A folder cannot be renamed over another, so the old one steps aside first.
            old = path.with_name(f".{path.name}.old.partial")
            _remove(old)
            path.rename(old)
            draft.rename(path)
            _remove(old)
        else:
            draft.replace(path)
    finally:
        _remove(draft)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield an empty draft folder, which replaces `path` only if the block succeeds."""
    with whole_file(path) as draft:
        draft.mkdir()
        yield draft


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write UTF-8 text, with a line feed after each line."""
    with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def write_json(path: Path, value: Any) -> None:
    """Write indented JSON."""
    write_lines(path, [json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False)])


def read_stored_lines(path: Path) -> list[str]:
    """Read back what `write_lines` wrote."""
    return path.read_bytes().decode("utf-8").split("\n")[:-1]


def read_json(path: Path) -> Any:
    """Read back what `write_json` wrote."""
    return json.loads(path.read_bytes())
