"""Text files with one sentence a line."""

import unicodedata
from collections.abc import Mapping, Sized
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.files.source import open_source


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    """Every line, empty ones too, with runs of white space as one space. LF, CRLF and CR all end a line."""
    with open_source(path, encoding) as source:
        # An accent is the same however it was saved.
        return [" ".join(unicodedata.normalize("NFC", line.text).split()) for line in source if line.raw]


def require_same_length(files: Mapping[Path, Sized]) -> None:
    """Refuse files that should match line for line and do not."""
    (first, expected), *others = files.items()
    for path, lines in others:
        if len(lines) != len(expected):
            raise RestyleError(
                f"{path} has {len(lines)} lines and {first} has {len(expected)}. They must match line for line: "
                "keep an empty line where there is no text, and remove any extra ones."
            )
