"""A table in any of the formats that restyle reads."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import PurePath

from restyle.core.errors import RestyleError, needing
from restyle.data.files.columns import HEAD, Column, InputTable, Row
from restyle.data.files.delimited import read_delimited
from restyle.data.files.input_file import MAX_LINE, PARQUET, WORKBOOK, InputFile
from restyle.data.files.json_lines import read_json_array, read_json_lines

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".xlsx", ".xlsm", ".parquet", ".pq")
GZIP = (".gz", ".gzip")
_SAME = {".ndjson": ".jsonl", ".pq": ".parquet"}
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')


def split_name(path: str | PurePath) -> tuple[str, str]:
    """Return the stem and the usual suffix of the format: ("Bad", ".jsonl") for Bad.NDJSON.gz."""
    path = PurePath(path)
    path = PurePath(path.stem) if path.suffix.lower() in GZIP else path
    return path.stem, _SAME.get(path.suffix.lower(), path.suffix.lower())


def read_table(
    source: InputFile, wanted: Sequence[Column], *, plain_quotes: bool = False, sheet: str | None = None
) -> InputTable:
    """Read a table a row at a time. With `plain_quotes`, a quote mark in CSV or TSV is only text."""
    if source.kind == WORKBOOK:
        with needing("tables"):
            from restyle.data.files.workbook import read_workbook
        return read_workbook(source, wanted, sheet)
    if sheet is not None:
        raise RestyleError(f"{source.name} is no workbook, so it has no sheets. Leave out --sheet.")
    if source.kind == PARQUET:
        with needing("tables"):
            from restyle.data.files.parquet import read_parquet
        return read_parquet(source, wanted)
    pieces, head = source.pieces(), []
    for piece in islice(pieces, HEAD):
        head.append(piece)
        if len(piece.text) > MAX_LINE:
            break
    if not (opening := "".join(line.raw[:100] for line in head).lstrip()):
        raise RestyleError(f"{source.name} has no header and no rows.")
    is_json = _JSON.match(opening) or split_name(source.name)[1] in (".json", ".jsonl")
    if is_json and opening.startswith("["):
        return read_json_array(source, chain(head, pieces), wanted)
    head, lines = list(source.whole_lines(head)), source.whole_lines(pieces)
    if is_json:
        return read_json_lines(source, head, lines, wanted)
    return read_delimited(source, head, lines, wanted, not plain_quotes)


def column_texts(source: InputFile, table: InputTable) -> Iterator[tuple[Row, str]]:
    """Yield each row with the text in its first column. A column that has values and no text at all is refused."""
    column, has_text, has_values = table.columns[0], False, False
    for row in table.rows:
        yield row, (text := cell_text(source, row, column))
        has_text, has_values = has_text or bool(text), has_values or row.cells.get(column) not in (None, "")
    if has_values and not has_text:
        raise RestyleError(f"{source.name}: the column '{column}' holds no text. Choose another with --column.")


def cell_text(source: InputFile, row: Row, column: str) -> str:
    """Return the text in a cell. A missing one, a number, a date and a boolean have none."""
    if isinstance(value := row.cells.get(column), list | dict | bytes):
        found = "bytes" if isinstance(value, bytes) else "a list or an object"
        raise source.error(row.line, f"'{column}' holds {found}, where text is needed")
    if isinstance(value, str) and len(value) > MAX_LINE:
        raise source.error(row.line, f"'{column}' is longer than the limit of {MAX_LINE:,} characters")
    return value if isinstance(value, str) else ""
