"""CSV and TSV."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from restyle.data.files.columns import (
    Column,
    InputTable,
    Row,
    find_columns,
    fitness,
    header_of,
    is_wide,
    unique_names,
    with_empty_cells,
)
from restyle.data.files.input_file import MAX_LINE, InputFile, Line

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\0"
"""This is for a table of one column, in which a comma is text. A source holds no NUL."""


class _Layout(NamedTuple):
    """The header, and the dialect that it shows."""

    line: int
    names: list[str]
    delimiter: str
    quotes: bool
    is_prose: bool = False
    """Whether a space follows a delimiter, as one follows a comma in a title."""

    @property
    def spaced(self) -> list[str]:
        return [f" {name}" if place and self.is_prose else name for place, name in enumerate(self.names)]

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
    source: InputFile, head: list[Line], rest: Iterator[Line], wanted: Sequence[Column], quotes: bool
) -> InputTable:
    """Read CSV or TSV. The header is the first line that names the wanted columns, and shows the delimiter."""
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    layout = _find_header(head, wanted, quotes)
    columns = find_columns(source, layout.line, layout.names, wanted)
    if len(layout.names) == 1:
        layout = layout._replace(delimiter=_NO_DELIMITER)
    titles = (Row(*line, {}) for line in head[: layout.line - 1])
    rows = _rows(source, chain(head[layout.line - 1 :], rest), layout)
    rows = with_empty_cells(rows, layout.names[0]) if len(layout.names) == 1 else rows
    form = ".tsv" if layout.delimiter == "\t" else ".csv"
    return InputTable(columns, chain(titles, rows), layout.replace, form, unique_names(layout.names))


def _find_header(head: list[Line], wanted: Sequence[Column], quotes: bool) -> _Layout:
    readings = {delimiter: list(_layouts(head, delimiter, quotes)) for delimiter in _DELIMITERS}
    whole = [
        _Layout(line.number, [line.text.strip('"') if quotes else line.text], _NO_DELIMITER, quotes) for line in head
    ]
    layouts = sorted(chain(whole, *readings.values()), key=lambda layout: layout.line)
    best = max(layouts, key=lambda layout: fitness(layout.names, wanted))
    for delimiter, reading in readings.items():
        rows, index = [layout.spaced for layout in reading], sum(layout.line <= best.line for layout in reading) - 1
        could_be_data = delimiter == best.delimiter or is_wide(rows[index]) or not is_wide(best.names)
        if could_be_data and (header := header_of(rows, index)) < index:
            return reading[header]
    return best


def _layouts(head: list[Line], delimiter: str, quotes: bool) -> Iterator[_Layout]:
    """Yield each row as if it were the header. A line with a stray quote is a row of its own."""
    index = 0
    while index < len(head):
        layout = _Layout(head[index].number, [], delimiter, quotes)
        reader, lines = layout.reader(line.raw for line in head[index:]), 1
        with suppress(csv.Error):
            layout, lines = layout._replace(names=next(reader)), reader.line_num
        yield layout._replace(is_prose=f"{delimiter} " in head[index].text)
        index += lines


def _rows(source: InputFile, lines: Iterator[Line], layout: _Layout) -> Iterator[Row]:
    taken, names = list[Line](), unique_names(layout.names)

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
            # Files that were joined have it more than once. In a single column, it may as well be a text.
            is_header = cells == layout.names and (len(cells) > 1 or number == layout.line)
            yield Row(number, raw, {} if is_header else dict(zip(names, cells, strict=False)))
    except csv.Error:
        cause = f"a quote opens a cell and does not close at its end, within {MAX_LINE:,} characters"
        advice = "Mend it or, if the file never puts cells in quotes, add --plain-quotes"
        raise source.error(taken[0].number, f"{cause}. {advice}") from None
