"""A table in any of the formats that restyle reads."""

import re
from collections.abc import Sequence
from itertools import islice

from restyle.core.errors import RestyleError
from restyle.files.columns import HEAD, Column
from restyle.files.delimited import read_delimited
from restyle.files.json_lines import read_json_lines
from restyle.files.rows import Row, Table
from restyle.files.source import Source

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')


def read_table(source: Source, wanted: Sequence[Column], *, plain_quotes: bool = False) -> Table:
    """CSV, TSV or JSON Lines, a row at a time. With `plain_quotes`, a quote mark in CSV or TSV is only text."""
    lines = iter(source)
    head = list(islice(lines, HEAD))
    if not (opening := "".join(line.raw[:100] for line in head)).strip():
        raise RestyleError(f"{source.name} has no header and no rows.")
    if _JSON.match(opening) or source.name.lower().endswith((".jsonl", ".ndjson")):
        return read_json_lines(source, head, lines, wanted)
    return read_delimited(source, head, lines, wanted, not plain_quotes)


def cell_text(source: Source, row: Row, column: str) -> str:
    """The text in a cell. A missing one, and JSON's null, numbers and booleans, have none."""
    if isinstance(value := row.cells.get(column), list | dict):
        raise source.error(row.line, f"'{column}' holds a list or an object, where text is needed")
    return value if isinstance(value, str) else ""
