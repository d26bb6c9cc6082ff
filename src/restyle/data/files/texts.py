"""Reading a list of texts from any file: its lines, a column of its table, or a report of `restyle transfer`."""

import re
import unicodedata
from collections.abc import Mapping, Sized
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.data.files.columns import Column, column_key
from restyle.data.files.input_file import Line, open_source
from restyle.data.files.tables import SUFFIXES, column_texts, read_table, split_name


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    """Read every line, empty ones too, with runs of white space as one space. LF, CRLF and CR all end a line."""
    with open_source(path, encoding) as source:
        return [evened(line.text) for line in source if line.raw]


def evened(text: str) -> str:
    """Put the text on one line, with single spaces. An accent is the same however it was saved."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def tabbed_share(path: Path, encoding: str = "utf-8") -> float:
    """Return the share of the lines that have a tab inside. A pipe, which can be read only once, gives 0."""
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
    """Return the first line that a lone CR ends, in a file whose other lines end with a line feed."""
    endings = [line.raw[-1:] for line in _again(path, encoding)]
    return endings.index("\r") + 1 if {"\r", "\n"} <= set(endings) else None


def _again(path: Path, encoding: str) -> list[Line]:
    if not path.is_file():
        return []
    with open_source(path, encoding) as source:
        return [] if source.kind or split_name(path)[1] in SUFFIXES else list(source)


_REPORT = re.compile(r'\s*\{"line": ?\d+, ?"source": ?"')
_OPENING = 10_000


class ReadOptions(NamedTuple):
    """How to read each file, as the command's options say."""

    encoding: str = "utf-8"
    column: str | None = None
    sheet: str | None = None
    plain_quotes: bool = False


def is_report(path: Path, encoding: str) -> bool:
    """Return whether `restyle transfer --format jsonl` wrote it. A pipe can be read only once, so it is not."""
    if not path.is_file():
        return False
    with open_source(path, encoding) as source:
        return not source.kind and bool(_REPORT.match(source.opening(100)))


def read_texts(path: Path, options: ReadOptions, field: str = "output") -> list[str]:
    """Read each text as one line. A report gives its `field`, and another table the column in `options`."""
    column, suffix = options.column, split_name(path)[1]
    is_json = suffix in (".json", ".jsonl") or is_report(path, options.encoding)
    with open_source(path, "utf-8" if is_json else options.encoding) as source:
        first = "" if source.kind else source.opening(_OPENING).partition("\n")[0]
        if _REPORT.match(first):
            column = field
        elif not (source.kind or suffix in SUFFIXES or (column and _names(first, column))):
            return [evened(line.text) for line in source if line.raw]
        elif column is None:
            raise RestyleError(f"{path} is a table. Name its column of texts with --column.")
        sheet = options.sheet if source.kind else None
        table = read_table(source, [Column([[column]], "--column")], plain_quotes=options.plain_quotes, sheet=sheet)
        rows = column_texts(source, table)
        return [
            evened(text)
            for row, text in rows
            if row.cells and (len(table.names) == 1 or row.raw.strip() or source.kind)
        ]


def _names(line: str, column: str) -> bool:
    """Return whether the line is a header, or a JSON object, that has the column."""
    return column_key(column) in map(column_key, re.split(r'[,;\t|"]', line))
