"""What `restyle transfer` reads: its arguments, lines, or a column of a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.files.columns import Column
from restyle.files.rows import Row, Table
from restyle.files.source import Source, open_source
from restyle.files.tables import SUFFIXES, cell_text, read_table


class Input(NamedTuple):
    items: Iterator[tuple[Row, str]]
    """Each row or line, and the text in it."""
    source: Source | None = None
    table: Table | None = None

    def is_waiting(self) -> bool:
        return self.source is not None and self.source.is_waiting()


@contextmanager
def open_input(
    texts: list[str] | None, file: Path | None, column: str | None, encoding: str, plain_quotes: bool
) -> Iterator[Input]:
    if texts:
        if file or column is not None:
            raise RestyleError("--input and --column are for a file. Leave them out, or leave out the TEXT arguments.")
        yield Input((Row(number, text, {}), text) for number, text in enumerate(texts, 1))
        return
    if file and column is None and file.suffix.lower() in SUFFIXES:
        advice = "Name the column to rewrite with --column or, to rewrite whole lines, give it on standard input"
        raise RestyleError(f"{file} is a table. {advice}.")
    with open_source(None if file == Path("-") else file, encoding) as source:
        if column is None:
            yield Input(((Row(*line, {}), line.text) for line in source), source)
        else:
            table = read_table(source, [Column([[column]], "--column")], plain_quotes=plain_quotes)
            yield Input(((row, cell_text(source, row, table.columns[0])) for row in table.rows), source, table)
