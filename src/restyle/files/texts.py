"""A list of texts from any file: its lines, a column of its table, or a field of a report of `restyle transfer`."""

import re
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.files.columns import Column, column_key
from restyle.files.lines import evened
from restyle.files.source import open_source
from restyle.files.tables import SUFFIXES, column_texts, read_table, split_name

_REPORT = re.compile(r'\s*\{"line": ?\d+, ?"source": ?"')
_OPENING = 10_000


class ReadOptions(NamedTuple):
    """How to read each file, as the command's options say."""

    encoding: str = "utf-8"
    column: str | None = None
    sheet: str | None = None
    plain_quotes: bool = False


def is_report(path: Path, encoding: str) -> bool:
    """Whether `restyle transfer --format jsonl` wrote it. A pipe, which can be read only once, is taken not to be."""
    if not path.is_file():
        return False
    with open_source(path, encoding) as source:
        return not source.kind and bool(_REPORT.match(source.opening(100)))


def read_texts(path: Path, options: ReadOptions, field: str = "output") -> list[str]:
    """Each text on one line. A report gives its `field`, and any other table the column that `options` names."""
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
    """Whether the line is a header, or a JSON object, that has the column."""
    return column_key(column) in map(column_key, re.split(r'[,;\t|"]', line))
