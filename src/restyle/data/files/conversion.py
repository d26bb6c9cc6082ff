"""Writing a table that cannot be passed on a line at a time: a workbook, Parquet, or any table in a new format."""

import csv
import json
import pickle
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import IO, Any

from restyle.core.errors import RestyleError, needing
from restyle.data.files.columns import InputTable, Row, as_text, finite

Changes = list[tuple[Row, str | None]]
"""Rows, each with the new text of its cell if it has one."""

MAX_COLUMNS = 16_384
"""A sheet has this many. Each row of a converted table has a cell for every column."""
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.,]*$))")


@contextmanager
def table_writer(
    table: InputTable, form: str, show: Callable[[str], None], binary: IO[bytes]
) -> Iterator[Callable[[Changes], None]]:
    """Yield a function that takes rows, and then write them in the format `form`, through `show` if that is text.

    The rows wait on disk until the last has shown every column and its type.
    """
    save, column = table.save if form == table.form else None, table.columns[0]
    if not save and (form == ".xlsm" or (table.form, form) == (".xlsm", ".xlsx")):
        raise RestyleError("A workbook with macros is named .xlsm, and one without is named .xlsx. Rename the output.")
    if not save and table.why_not_convertible:
        raise RestyleError(table.why_not_convertible)
    write, types = _writer(form, table, show, binary), {name: set[type]() for name in table.names}
    with tempfile.TemporaryFile() as spool:

        def add(changes: Changes) -> None:
            if save:
                pickle.dump([(row.line, new) for row, new in changes if new is not None], spool)
                return
            rows = [row.cells if new is None else {**row.cells, column: new} for row, new in changes if row.cells]
            for name, value in (cell for row in rows for cell in row.items()):
                types.setdefault(name, set()).update(() if value is None else [type(value)])
            if len(types) > MAX_COLUMNS:
                raise RestyleError(f"A converted table may have {MAX_COLUMNS:,} columns, and this one has more.")
            pickle.dump(rows, spool)

        yield add
        if save:
            save(binary, column, _replay(spool))
        else:  # NaN is missing, and most formats cannot spell it.
            write(
                types, ([None if (cell := row.get(name)) != cell else cell for name in types] for row in _replay(spool))
            )


def _replay(spool: IO[bytes]) -> Iterator[Any]:
    spool.seek(0)
    with suppress(EOFError):
        while True:
            yield from pickle.load(spool)  # The file has no name, and only this process wrote it.


def _writer(
    form: str, table: InputTable, show: Callable[[str], None], binary: IO[bytes]
) -> Callable[[Mapping[str, set[type]], Iterator[list[Any]]], None]:
    """Choose the writer before any row is rewritten, so that a missing library is reported at once."""
    with needing("tables"):
        if form in (".xlsx", ".xlsm"):
            from restyle.data.files.workbook import write_workbook

            return lambda types, rows: write_workbook(binary, types, rows)
        if form == ".parquet":
            from restyle.data.files.parquet import write_parquet

            return lambda types, rows: write_parquet(binary, types, rows)
    if form in (".json", ".jsonl"):
        return lambda types, rows: _write_json(show, list(types), rows, form == ".json")
    cell = as_text if table.form in (".csv", ".tsv") else _inert
    writer = csv.writer(SimpleNamespace(write=show), delimiter="\t" if form == ".tsv" else ",")
    return lambda types, rows: writer.writerows(map(cell, row) for part in ([types], rows) for row in part)


def _inert(value: Any) -> str:
    """Escape a cell that starts like a formula, since CSV cannot mark it as text and a spreadsheet would run it."""
    return as_text(f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value)


def _write_json(show: Callable[[str], None], names: list[str], rows: Iterator[list[Any]], is_array: bool) -> None:
    show("[" if is_array else "")
    for index, row in enumerate(rows):
        line = json_line(dict(zip(names, row, strict=True)))
        show(f"{',' if index else ''}\n{line}" if is_array else f"{line}\n")
    show("\n]\n" if is_array else "")


def json_line(value: Any) -> str:
    """Write a line of JSON, and escape the three line breaks that JSON allows but some readers would split at."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=as_text)
    except ValueError:
        text = json.dumps(finite(value), ensure_ascii=False, default=as_text)
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)
