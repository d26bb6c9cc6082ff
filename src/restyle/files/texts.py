"""A list of texts from any file: its lines, a column of its table, or a field of a report of `restyle transfer`."""

import re
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.files.columns import Column
from restyle.files.lines import evened
from restyle.files.source import open_source
from restyle.files.tables import SUFFIXES, cell_text, read_table, split_name

_REPORT = re.compile(r'\s*\{"line": ?\d+, ?"source": ?"')


def is_report(path: Path, encoding: str) -> bool:
    """Whether `restyle transfer --format jsonl` wrote it. A pipe, which can be read only once, is taken not to be."""
    if not path.is_file():
        return False
    with open_source(path, encoding) as source:
        return not source.kind and bool(_REPORT.match(source.opening(100)))


def read_texts(
    path: Path, encoding: str, column: str | None, field: str = "output", sheet: str | None = None
) -> list[str]:
    """Each text on one line. A report gives its `field`, and any other table its `column`."""
    with open_source(path, encoding) as source:
        if not source.kind and _REPORT.match(source.opening(100)):
            column = field
        elif not (source.kind or split_name(path)[1] in SUFFIXES):
            return [evened(line.text) for line in source if line.raw]
        elif column is None:
            raise RestyleError(f"{path} is a table. Name its column of texts with --column.")
        table = read_table(source, [Column([[column]], "--column")], sheet=sheet if source.kind else None)
        return [evened(cell_text(source, row, table.columns[0])) for row in table.rows if row.cells]
