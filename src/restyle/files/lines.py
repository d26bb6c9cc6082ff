"""Text files with one sentence a line."""

import unicodedata
from collections.abc import Mapping, Sized
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.files.source import Line, open_source
from restyle.files.tables import SUFFIXES, split_name


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    """Every line, empty ones too, with runs of white space as one space. LF, CRLF and CR all end a line."""
    with open_source(path, encoding) as source:
        return [evened(line.text) for line in source if line.raw]


def evened(text: str) -> str:
    """On one line, with single spaces. An accent is the same however it was saved."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def tabbed_share(path: Path, encoding: str = "utf-8") -> float:
    """The share of the lines with text that have a tab inside it. A pipe, which can be read only once, has none."""
    tabbed = ["\t" in line.text.strip() for line in _again(path, encoding) if line.text.strip()]
    return sum(tabbed) / max(1, len(tabbed))


def require_same_length(files: Mapping[Path, Sized], encoding: str | None = None) -> None:
    """Refuse files that should match line for line and do not. Given their `encoding`, look in them for the cause."""
    (first, expected), *others = files.items()
    for path, lines in others:
        if len(lines) != len(expected):
            advice = (
                "They must match line for line: keep an empty line where there is no text, and remove any extra ones"
            )
            longer = path if len(lines) > len(expected) else first
            if encoding and (stray := _stray_return(longer, encoding)):
                advice = f"Line {stray} of {longer} has a stray carriage return (\\r), which ends a line too. Remove it"
            raise RestyleError(f"{path} has {len(lines)} lines and {first} has {len(expected)}. {advice}.")


def _stray_return(path: Path, encoding: str) -> int | None:
    """The first line that a lone CR ends, in a file whose other lines end with a line feed."""
    endings = [line.raw[-1:] for line in _again(path, encoding)]
    return endings.index("\r") + 1 if {"\r", "\n"} <= set(endings) else None


def _again(path: Path, encoding: str) -> list[Line]:
    if not path.is_file():
        return []
    with open_source(path, encoding) as source:
        return [] if source.kind or split_name(path)[1] in SUFFIXES else list(source)
