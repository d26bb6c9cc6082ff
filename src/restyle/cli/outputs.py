"""What `restyle transfer` writes: text, a table, JSON Lines or a diff."""

import codecs
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

from typer import style

from restyle.api.results import Result
from restyle.core.errors import RestyleError
from restyle.core.terminal import printable
from restyle.data.files.columns import InputTable, Row
from restyle.data.files.conversion import json_line, table_writer
from restyle.data.files.destination import open_destination
from restyle.data.files.input_file import BOM, STANDARD_INPUT, WORKBOOK
from restyle.data.files.inputs import UNREAD, Input
from restyle.data.files.tables import GZIP, SUFFIXES, split_name
from restyle.text.documents.passages import split_lines

_BINARY = (".xlsx", ".xlsm", ".parquet")
_REHEARSED = 100
_LINES = InputTable(["text"], iter(()), None, ".txt", ["text"])
"""Lines of text as a table of one column."""


@contextmanager
def open_output(path: Path | None, given: Input, form: str) -> Iterator[Callable[[list[tuple[Row, Result]]], None]]:
    """Yield a function that writes a batch. A file at `path` appears only once it is whole."""
    new_form = _new_form(path, given, form)
    with open_destination(path, given.source) as stream:
        terminal = stream.isatty()
        if form == "text" and not terminal and _needs_mark(path, given, new_form):
            stream.write(BOM)

        def show(text: str) -> None:
            stream.write(_for_terminal(text) if terminal and form != "diff" else text)

        def write(batch: list[tuple[Row, Result]]) -> None:
            # A last line without an ending stays so in a file, and gets one on standard output.
            show("".join(_render(row, result, given, form, terminal, "" if path else "\n") for row, result in batch))
            stream.flush()

        if new_form:
            with table_writer(given.table or _LINES, new_form, show, stream.buffer) as add:
                yield lambda batch: add([_change(row, result, given) for row, result in batch])
            stream.flush()
        else:
            yield write


def rehearse_output(path: Path | None, given: Input, form: str, rows: Iterable[Row]) -> None:
    """Go through the rows and, if they are to become a new table, write that unchanged to nowhere.

    So what the output cannot hold is refused before any work is done.
    """
    if not (new_form := _new_form(path, given, form)):
        deque(rows, 0)
        return
    cells = (row if given.table else row._replace(cells={"text": row.raw.rstrip("\r\n")}) for row in rows)
    with TemporaryFile() as sink, table_writer(given.table or _LINES, new_form, lambda _: None, sink) as add:
        while batch := list(islice(cells, _REHEARSED)):
            add([(row, None) for row in batch])


def by_line(batch: list[tuple[Row, Result]]) -> list[tuple[Row, Result]]:
    """Split a document's passages into the lines that they hold."""
    return [
        (Row(row.line + offset, raw, {}), part)
        for row, result in batch
        for offset, (raw, part) in enumerate(zip(split_lines(row.raw), result.by_line(), strict=True))
    ]


def _needs_mark(path: Path | None, given: Input, new_form: str | None) -> bool:
    """Return whether to write a byte-order mark. Without one, Excel garbles a CSV file in UTF-8."""
    if not given.source or new_form not in (None, ".csv", ".tsv"):
        return False
    is_sheet = bool(new_form) or (given.table is not None and given.table.form in (".csv", ".tsv"))
    is_utf8 = codecs.lookup(given.source.stream.encoding).name.startswith("utf-8")
    if not is_utf8:  # The mark also overrules the encoding that a web page declares. JSON may have none.
        return is_sheet or given.is_document or (given.source.has_bom and not given.table)
    return given.source.has_bom or (is_sheet and bool(path) and given.source.kind == WORKBOOK)


def diff(result: Result, *, colour: bool) -> str:
    """Show on one line what went and what came. Without colour, they are marked as by git's --word-diff."""
    line = ""
    for kept, old, new in (map(printable, part) for part in result.parts()):
        line += kept
        if old:
            line += style(old, fg="red", strikethrough=True) if colour else f"[-{old}-]"
        if new:
            line += style(new, fg="green", bold=True) if colour else f"{{+{new}+}}"
    return line


def _new_form(path: Path | None, given: Input, form: str) -> str | None:
    """Return the format of table that the output's name asks for, or None where the input's own text will do."""
    suffix, table = split_name(path or "")[1], given.table
    if path and (suffix in UNREAD or (suffix in _BINARY and path.suffix.lower() in GZIP)):
        advice = "Name it .txt, .csv, .tsv, .json or .jsonl, with or without .gz, or else .xlsx or .parquet"
        raise RestyleError(f"restyle cannot write a file of the kind that {path} names. {advice}.")
    if form != "text":
        if suffix in _BINARY:
            raise RestyleError(f"--diff and --format jsonl write text, and {path} would be none. Choose another name.")
        return None
    if table and table.save:
        return suffix if suffix in SUFFIXES else ".csv"
    own: tuple[str, ...] = ()
    if table and given.source:
        own = table.form, split_name(given.source.name)[1]
    elif given.source and given.source.name == STANDARD_INPUT:  # Its lines may be those of a table.
        own = ".csv", ".tsv"
    return suffix if suffix in _BINARY or (suffix in SUFFIXES and suffix not in own) else None


def _change(row: Row, result: Result, given: Input) -> tuple[Row, str | None]:
    if given.table:
        return row, result.output if result.edits else None
    return row._replace(cells={"text": result.source}), result.output


def _render(row: Row, result: Result, given: Input, form: str, terminal: bool, last_ending: str) -> str:
    if form != "text" and given.table and not row.cells:
        return ""
    if form == "diff":
        authors = f"\t({', '.join(result.answered_by)})" if result.answered_by else ""
        return diff(result, colour=terminal and not os.environ.get("NO_COLOR")) + authors + "\n"
    if form == "jsonl":
        return json_line({"line": row.line, **result.as_dict()}) + "\n"
    if given.table and given.table.replace:
        return given.table.replace(row, given.table.columns[0], result.output) if result.edits else row.raw
    return result.output + ("\n" if terminal else row.raw[len(result.source) :] or last_ending)


def _for_terminal(text: str) -> str:
    return "\n".join(printable(line.removesuffix("\r")) for line in text.split("\n"))
