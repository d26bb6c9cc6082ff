"""The JSON Lines that hold rewrites and their grades. A rewrite is a list of changes, so no sentence is copied."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from restyle.core.storage import write_lines
from restyle.text.edits import Change, apply_changes

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    write_lines(path, (json.dumps(row, separators=(",", ":")) for row in rows))


def changed(source: str, changes: list[list[Any]]) -> str:
    return apply_changes(source, list(map(Change._make, changes)))
