"""CSV and TSV."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from restyle.files.columns import Column
from restyle.files.rows import Row, Table
from restyle.files.source import MAX_LINE, Line, Source

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\0"
"""For a table of one column, in which a comma is text. A source holds no NUL."""


class _Layout(NamedTuple):
    """The header, and the dialect that it shows."""

    line: int
    names: list[str]
    delimiter: str
    quotes: bool

    def reader(self, lines: Iterable[str]) -> Any:
        quoting: Any = csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=True, strict=True)

    def replace(self, row: Row, column: str, text: str) -> str:
        start = end = -1
        for cell in next(self.reader([row.raw]))[: self.names.index(column) + 1]:
            start = len(row.raw) - len(row.raw[end + 1 :].lstrip(" "))
            quoted = self.quotes and row.raw.startswith('"', start)
            end = start + len(cell) + (cell.count('"') + 2 if quoted else 0)
        marks = {",", "\r", "\n"} - set(cell) if self.delimiter == _NO_DELIMITER else {self.delimiter, "\r", "\n"}
        if quoted or (self.quotes and (text.startswith('"') or marks & set(text))):
            text = '"' + text.replace('"', '""') + '"'
        return row.raw[:start] + text + row.raw[end:]


def read_delimited(
    source: Source, head: list[Line], rest: Iterator[Line], wanted: Sequence[Column], quotes: bool
) -> Table:
    """The header is the first line that names the wanted columns, and it shows which delimiter the file has."""
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    layouts = list(_layouts(head, quotes))
    # A line of one cell is more likely a title than a header.
    layout = max(
        layouts, key=lambda layout: (sum(bool(column.matches(layout.names)) for column in wanted), _is_wide(layout))
    )
    for column in wanted:
        if fault := column.fault(layout.names):
            raise source.error(layout.line, fault)
    if len(layout.names) == 1:
        layout = layout._replace(delimiter=_NO_DELIMITER)
    titles = (Row(*line, {}) for line in head[: layout.line - 1])
    rows = _rows(source, chain(head[layout.line - 1 :], rest), layout)
    return Table([column.matches(layout.names)[0] for column in wanted], chain(titles, rows), layout.replace)


def _is_wide(layout: _Layout) -> bool:
    return sum(bool(name.strip()) for name in layout.names) > 1


def _layouts(head: list[Line], quotes: bool) -> Iterator[_Layout]:
    for index, line in enumerate(head):
        yield _Layout(line.number, [line.text.strip('"') if quotes else line.text], _NO_DELIMITER, quotes)
        for delimiter in _DELIMITERS:
            layout = _Layout(line.number, [], delimiter, quotes)
            with suppress(csv.Error):
                yield layout._replace(names=next(layout.reader(line.raw for line in head[index:])))


def _rows(source: Source, lines: Iterator[Line], layout: _Layout) -> Iterator[Row]:
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line.raw

    try:
        for cells in layout.reader(feed()):
            number, raw = taken[0].number, "".join(line.raw for line in taken)
            taken.clear()
            if any(cell.strip() for cell in cells[len(layout.names) :]):
                cause = f"{len(cells)} cells, where the header has {len(layout.names)}"
                raise source.error(number, f"{cause}. Put quotes round a text that holds {layout.delimiter!r}")
            is_header = cells == layout.names  # Files that were joined have it more than once.
            yield Row(number, raw, {} if is_header else dict(zip(layout.names, cells, strict=False)))
    except csv.Error:
        cause = f"a quote opens a cell and does not close at its end, within {MAX_LINE:,} characters"
        advice = "Mend it or, if the file never puts cells in quotes, add --plain-quotes"
        raise source.error(taken[0].number, f"{cause}. {advice}") from None
