"""What `restyle transfer` reads: its arguments, lines, or a column of a table."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.files.columns import Column
from restyle.files.rows import Row, Table
from restyle.files.source import Source, open_source
from restyle.files.tables import SUFFIXES, cell_text, read_table, split_name

UNREAD = (".xls", ".xlsb", ".ods", ".docx", ".pdf", ".feather", ".arrow", ".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst")
"""Formats that restyle neither reads nor writes."""


class Input(NamedTuple):
    items: Iterator[tuple[Row, str]]
    """Each row or line, and the text in it."""
    source: Source | None = None
    table: Table | None = None
    """Its columns are that of the texts and, if one was named, that of their targets."""

    def is_waiting(self) -> bool:
        return self.source is not None and self.source.is_waiting()


@contextmanager
def open_input(
    texts: list[str] | None,
    file: Path | None,
    column: str | None,
    encoding: str,
    plain_quotes: bool,
    sheet: str | None = None,
    to_column: str | None = None,
) -> Iterator[Input]:
    if name := next(filter(_names_a_file, texts or ()), None):
        advice = f"To rewrite the file, use --input {name}. To rewrite these very words, give them on standard input"
        raise RestyleError(f"'{name}' looks like a file's name. {advice}.")
    if column is None and (sheet is not None or to_column is not None):
        raise RestyleError("--sheet and --to-column are for a table. Name its column of texts with --column.")
    if texts:
        if file or column is not None:
            raise RestyleError("--input and --column are for a file. Leave them out, or leave out the TEXT arguments.")
        yield Input((Row(number, f"{text}\n", {}), text) for number, text in enumerate(texts, 1))
        return
    with open_source(None if file == Path("-") else file, encoding) as source:
        if column is not None:
            options = {"--column": column, "--to-column": to_column}
            wanted = [Column([[name]], option) for option, name in options.items() if name is not None]
            table = read_table(source, wanted, plain_quotes=plain_quotes, sheet=sheet)
            yield Input(((row, cell_text(source, row, table.columns[0])) for row in table.rows), source, table)
        elif source.kind:
            raise RestyleError(f"{source.name} is {source.kind}. Name the column to rewrite with --column.")
        elif file and split_name(file)[1] in SUFFIXES:
            advice = "Name the column to rewrite with --column or, to rewrite whole lines, give it on standard input"
            raise RestyleError(f"{file} is a table. {advice}.")
        else:
            yield Input(((Row(*line, {}), line.text) for line in source), source)


def _names_a_file(text: str) -> bool:
    """A file that is there, or one word that ends as a file's name does."""
    is_name = len(text.split()) == 1 and split_name(text)[1] in (".txt", *SUFFIXES, *UNREAD)
    return is_name or os.path.isfile(text)  # noqa: PTH113 (A Path raises an error for a long text.)
