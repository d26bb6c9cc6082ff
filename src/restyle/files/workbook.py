"""Excel workbooks."""

import re
import shutil
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree
from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import coordinate_to_tuple, get_column_letter
from openpyxl.utils.escape import unescape

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.files.columns import HEAD, Column, column_key, find_columns, listed
from restyle.files.header import fitness, header_of, unique_names
from restyle.files.packing import require_within
from restyle.files.rows import Row, Table, as_text
from restyle.files.source import Source

MAX_WORKBOOK = 200_000_000
"""Unpacked bytes. A sheet is held in memory while it is saved."""
_MAX_ROWS, _MAX_CELL, _MAX_EXACT = 1_048_576, 32_767, 10**15
"""Excel's own limits."""
_INDEX = "xl/workbook.xml"
_ESCAPED = re.compile(r"_(?=x[0-9a-fA-F]{4}_)|[\0-\x08\x0b-\x1f\ufffe\uffff]")
"""A workbook spells what XML cannot hold as _x001B_."""


def read_workbook(source: Source, wanted: Sequence[Column], sheet: str | None) -> Table:
    """The sheet of that name, or else the only one with the wanted columns. A formula gives its saved value."""
    with _naming_damage(source):
        archive = ZipFile(source.stream.buffer)
        if _INDEX not in archive.namelist():
            raise RestyleError(f"{source.name} is a zip archive and no Excel workbook. Unpack it, or save it as .xlsx.")
        size = sum(part.file_size for part in archive.infolist())
        require_within(MAX_WORKBOOK, size, source.name, "Save the sheet as CSV")
        form = ".xlsm" if b"macroEnabled.main" in archive.read("[Content_Types].xml") else ".xlsx"
        tabs = load_workbook(source.stream.buffer, read_only=True, data_only=True).worksheets
    tab = _choose(source, tabs, wanted, sheet)
    line, header = _header(source, tab, wanted)
    source.name += f", sheet '{tab.title}'"
    columns, names = find_columns(source, line, header, wanted), unique_names(header)
    rows = _rows(source, tab, line, header)
    return Table(columns, rows, None, form, names, partial(_save, archive, tab._worksheet_path, names))


def write_workbook(stream: IO[bytes], types: Mapping[str, set[type]], rows: Iterator[list[Any]]) -> None:
    """A new workbook of one sheet, in which all text is marked as text."""
    book = Workbook(write_only=True)
    tab = book.create_sheet("Sheet1")
    try:
        for number, values in enumerate(chain([list(types)], rows), 1):
            if number > _MAX_ROWS:
                raise RestyleError(f"A sheet holds at most {_MAX_ROWS:,} rows. Write CSV or Parquet instead.")
            tab.append([_new_cell(tab, value, number) for value in values])
    finally:
        book.save(stream)  # Only this removes the temporary file that holds the rows.


def _choose(source: Source, tabs: list[Any], wanted: Sequence[Column], sheet: str | None) -> Any:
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


def _header(source: Source, tab: Any, wanted: Sequence[Column]) -> tuple[int, list[str]]:
    head = [list(map(as_text, values)) for values in islice(_values(source, tab), HEAD)] or [[]]
    index = header_of(head, max(range(len(head)), key=lambda index: (*fitness(head[index], wanted), any(head[index]))))
    return index + 1, head[index]


def _rows(source: Source, tab: Any, line: int, header: list[str]) -> Iterator[Row]:
    names = unique_names(header)
    for number, values in islice(enumerate(_values(source, tab), 1), line, None):
        if len(values) > len(names):
            names = unique_names([*names, *map(get_column_letter, range(len(names) + 1, len(values) + 1))])
        yield Row(number, "", {} if values == header else dict(zip(names, values, strict=False)))


def _values(source: Source, tab: Any) -> Iterator[list[Any]]:
    """Each row from the first, up to its last cell that is filled."""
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


def _save(
    archive: ZipFile, part: str, names: list[str], stream: IO[bytes], column: str, texts: Iterator[tuple[int, str]]
) -> None:
    """Only the cells are replaced. Saving through openpyxl would drop formulas' values, shapes and more."""
    with ZipFile(stream, "w", ZIP_DEFLATED) as copy:
        for name in archive.namelist():
            with archive.open(name) as old, copy.open(name, "w") as new:
                if name not in (part, _INDEX):
                    shutil.copyfileobj(old, new)
                    continue
                tree = etree.parse(old, etree.XMLParser(resolve_entities=False))
                _put_texts(tree, names.index(column) + 1, dict(texts) if name == part else {})
                for settings in tree.iterfind("{*}calcPr"):
                    settings.set("fullCalcOnLoad", "1")  # A formula may read the new texts.
                tree.write(new, encoding="UTF-8", xml_declaration=True, standalone=True)


def _put_texts(tree: Any, column: int, texts: dict[int, str]) -> None:
    number, formulas = 0, 0
    for row in tree.iterfind("{*}sheetData/{*}row"):
        number, place = int(row.get("r", number + 1)), 0
        for cell in row.iterfind("{*}c") if number in texts else ():
            place = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else place + 1
            if place == column and cell.find("{*}f") is not None:
                formulas += 1
            elif place == column:
                cell[:], space = [], cell.tag.removesuffix("c")
                cell.set("t", "inlineStr")
                text = etree.SubElement(etree.SubElement(cell, f"{space}is"), f"{space}t")
                text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
                text.text = _escape(texts[number], number)
    if formulas:
        tell(f"warning: cells whose text comes from a formula keep the formula, and not the rewrite: {formulas}.")


def _new_cell(tab: Any, value: Any, number: int) -> Any:
    is_number = isinstance(value, int | float | Decimal) and -_MAX_EXACT < value < _MAX_EXACT
    is_time = isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)
    if value is None or value == "" or is_number or is_time:
        return None if value == "" else value
    cell = WriteOnlyCell(tab, _escape(as_text(value), number))
    cell.data_type, cell.quotePrefix = "s", True  # The prefix keeps it text after someone edits the cell.
    return cell


def _escape(text: str, number: int) -> str:
    if len(text := _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)) > _MAX_CELL:
        raise RestyleError(f"Row {number} has a text of over {_MAX_CELL:,} characters, which no cell holds. Write CSV.")
    return text


@contextmanager
def _naming_damage(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are copied unread.
            yield
    except RestyleError:
        raise
    except Exception as error:  # openpyxl passes on whatever zip and XML raise.
        raise RestyleError(f"{source.name} is a damaged or unfinished workbook ({error}). Save it again.") from None
