"""Excel workbooks."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._writer import WorksheetWriter

from restyle.core.errors import RestyleError
from restyle.data.files.columns import (
    HEAD,
    Column,
    InputTable,
    Row,
    as_text,
    column_key,
    find_columns,
    fitness,
    header_of,
    listed,
    unique_names,
    with_empty_cells,
)
from restyle.data.files.input_file import InputFile, require_within
from restyle.data.files.workbook_saving import INDEX, escape, save_workbook

MAX_WORKBOOK = 200_000_000
"""This counts unpacked bytes. The sheets are held in memory while they are saved."""
_MAX_ROWS, _MAX_EXACT = 1_048_576, 10**15
"""These are Excel's own limits."""
_NO_VALUE = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
_STRICT = b"http://purl.oclc.org/ooxml/spreadsheetml/main"


def read_workbook(source: InputFile, wanted: Sequence[Column], sheet: str | None) -> InputTable:
    """Read the named sheet, or else the only one with the wanted columns. A formula gives its saved value."""
    with _naming_damage(source):
        archive = ZipFile(source.stream.buffer)
        if INDEX not in archive.namelist():
            raise RestyleError(f"{source.name} is a zip archive and no Excel workbook. Unpack it, or save it as .xlsx.")
        size = sum(part.file_size for part in archive.infolist())
        require_within(MAX_WORKBOOK, size, source.name, "Save the sheet as CSV")
        if _STRICT in archive.read(INDEX):
            advice = "In Excel, save it as an ordinary Excel Workbook (.xlsx)"
            raise RestyleError(f"{source.name} is a Strict Open XML workbook, which restyle cannot read. {advice}.")
        form = ".xlsm" if b"macroEnabled.main" in archive.read("[Content_Types].xml") else ".xlsx"
        tabs = load_workbook(source.stream.buffer, read_only=True, data_only=True).worksheets
    tab = _choose(source, tabs, wanted, sheet)
    line, header = _header(source, tab, wanted)
    source.name += f", sheet '{tab.title}'"
    columns, names = find_columns(source, line, header, wanted), unique_names(header)
    rows = _rows(source, tab, line, header)
    sheets = {each.title: each._worksheet_path for each in tabs}

    def save(stream: IO[bytes], column: str, texts: Iterator[tuple[int, str]]) -> None:
        save_workbook(archive, sheets, tab.title, names.index(column) + 1, dict(texts), stream)

    rows = with_empty_cells(rows, names[0]) if len(names) == 1 else rows
    gap = None
    if found := _NO_VALUE.search(archive.read(sheets[tab.title])):
        cause = f"the formula in cell {found[1].decode()} has no saved value, so a copy in another format would lack it"
        gap = f"{source.name}: {cause}. Open the workbook in a spreadsheet, and save it."
    return InputTable(columns, rows, None, form, names, save, gap)


def write_workbook(stream: IO[bytes], types: Mapping[str, set[type]], rows: Iterator[list[Any]]) -> None:
    """Write a new workbook of one sheet, in which all text is marked as text."""
    book = Workbook(write_only=True)
    tab = book.create_sheet("Sheet1")
    with TemporaryFile() as spool:
        if Path(name := f"/proc/self/fd/{spool.fileno()}").exists():
            # The library's own file of the rows has a name, so a kill would leave it behind.
            tab._writer = WorksheetWriter(tab, name)
            tab._writer.cleanup = lambda: None
            tab._writer.write_top()
        try:
            for number, values in enumerate(chain([list(types)], rows), 1):
                if number > _MAX_ROWS:
                    raise RestyleError(f"A sheet holds at most {_MAX_ROWS:,} rows. Write CSV or Parquet instead.")
                tab.append([_new_cell(tab, value, number) for value in values])
        finally:
            book.save(stream)  # Only this removes the library's own file.


def _choose(source: InputFile, tabs: list[Any], wanted: Sequence[Column], sheet: str | None) -> Any:
    if sheet is not None:
        found = [tab for tab in tabs if column_key(tab.title) == column_key(sheet)]
        cause = f"has no sheet named '{sheet}', among {listed([tab.title for tab in tabs])}"
    else:
        headers = {tab: _header(source, tab, wanted)[1] for tab in tabs}
        fits = {tab: (fitness(header, wanted)[0], any(header)) for tab, header in headers.items()}
        found = [tab for tab in tabs if fits[tab] == max(fits.values())]
        cause = f"has the sheets {listed([tab.title for tab in found])}"
        if found and fits[found[0]][0] < len(wanted):
            found = found[:1]  # No sheet will do, and its header will show why.
    if len(found) != 1:
        raise RestyleError(f"{source.name} {cause}. Choose one with --sheet.")
    return found[0]


def _header(source: InputFile, tab: Any, wanted: Sequence[Column]) -> tuple[int, list[str]]:
    head = [list(map(as_text, values)) for values in islice(_values(source, tab), HEAD)] or [[]]
    index = header_of(head, max(range(len(head)), key=lambda index: (*fitness(head[index], wanted), any(head[index]))))
    return index + 1, head[index]


def _rows(source: InputFile, tab: Any, line: int, header: list[str]) -> Iterator[Row]:
    names = unique_names(header)
    for number, values in islice(enumerate(_values(source, tab), 1), line, None):
        if len(values) > len(names):
            names = unique_names([*names, *map(get_column_letter, range(len(names) + 1, len(values) + 1))])
        yield Row(number, "", {} if values == header and len(header) > 1 else dict(zip(names, values, strict=False)))


def _values(source: InputFile, tab: Any) -> Iterator[list[Any]]:
    """Yield each row from the first, up to its last cell that is filled."""
    tab.reset_dimensions()  # Some programs record too small a size, and the rest would be missed.
    rows = tab.iter_rows()
    while True:
        with _naming_damage(source):
            if (row := next(rows, None)) is None:
                return
            values = list(map(_value, row))
        while values and values[-1] is None:
            values.pop()
        yield values


def _value(cell: Any) -> Any:
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return f"{cell.value:0{len(cell.number_format)}}"  # A postcode, whose leading zeros are in its format.
    return unescape(cell.value) if isinstance(cell.value, str) else cell.value


def _new_cell(tab: Any, value: Any, number: int) -> Any:
    is_number = isinstance(value, int | float | Decimal) and -_MAX_EXACT < value < _MAX_EXACT
    is_time = isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)
    if value is None or value == "" or is_number or is_time:
        return None if value == "" else value
    cell = WriteOnlyCell(tab, escape(as_text(value), number))
    cell.data_type, cell.quotePrefix = "s", True  # The prefix keeps it text after someone edits the cell.
    return cell


@contextmanager
def _naming_damage(source: InputFile) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are copied unread.
            yield
    except RestyleError:
        raise
    except Exception as error:  # openpyxl passes on whatever zip and XML raise.
        raise RestyleError(f"{source.name} is a damaged or unfinished workbook ({error}). Save it again.") from None
