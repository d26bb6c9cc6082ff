"""Reading a sheet as a spreadsheet saved it, with the address of each cell."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter

from restyle.core.errors import RestyleError
from restyle.data.files.columns import Column, column_key
from restyle.data.files.input_file import InputFile, open_source
from restyle.data.files.tables import read_table
from restyle.report.ratings.key import ASPECTS, ID, REWRITE, SOURCE

_WORKBOOKS, _TEXT, _UNREAD = (".xlsx", ".xlsm"), (".csv", ".tsv", ".txt"), (".ods", ".xls", ".xlsb", ".numbers")
_ID = re.compile(r"\b[a-z]{5}-\d+-\d+\b", re.IGNORECASE)
_MADE_UP = re.compile(r"made[ _-]?up ratings", re.IGNORECASE)


class Cell(NamedTuple):
    file: str
    address: str
    """It is written as a spreadsheet shows it, such as E12."""
    text: str

    @property
    def place(self) -> str:
        return f"{self.file}, cell {self.address}"


class Sheet(NamedTuple):
    name: str
    rows: list[dict[str, Cell]]
    """Each has the id and the aspects, and the rewrite unless its column was removed."""
    made_up: bool


class _Heading(Column):
    """A column whose name no option can change."""

    def fault(self, names: Sequence[str]) -> str | None:
        if (count := len(self.matches(names))) == 1:
            return None
        return f"{count or 'no'} columns are headed '{self.choices[0][0]}'. A sheet needs just one: mend the headings"


_HEADINGS = [_Heading([[name]], "") for name in (ID, *ASPECTS)]


def find_sheets(path: Path) -> list[Path]:
    """Return a file itself, or the sheets in a folder, less the lock files of programs that have them open."""
    if not path.exists():
        raise RestyleError(f"{path} is not there. Check the path.")
    if not path.is_dir():
        return [path]
    files = (file for file in path.iterdir() if not file.name.startswith((".", "~$")))
    return sorted(file for file in files if file.suffix.lower() in _WORKBOOKS + _TEXT + _UNREAD)


def read_sheets(path: Path, encoding: str = "utf-8", plain_quotes: bool = False) -> list[Sheet]:
    """Read the sheet in a text file, or each tab of a workbook that holds ids."""
    if path.suffix.lower() in _UNREAD:
        raise RestyleError(f"{path}: this format cannot be read. Save the sheet as .xlsx or CSV, in its place.")
    if path.suffix.lower() in _WORKBOOKS:
        tabs = _tabs(path)
        rated = {title: text for title, text in tabs.items() if _ID.search(text)}
        if not rated:
            raise RestyleError(f"{path} has no tab with the ids of a rating sheet.")
        said = any(_MADE_UP.search(text) for title, text in tabs.items() if title not in rated)
        names = {title: f"{path}, tab {title}" if len(rated) > 1 else str(path) for title in rated}
        return [
            _sheet(
                InputFile(io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=""), names[title]), False, said
            )
            for title, text in rated.items()
        ]
    # Ids and scores are ASCII, so it does no harm if a rater's program wrote the other text in an encoding of its own.
    with open_source(path, encoding, "replace") as source:
        return [_sheet(source, plain_quotes, False)]


def _tabs(path: Path) -> dict[str, str]:
    """Return each tab as CSV with a line for each row. A formula gives the value that was saved with it."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which do not matter here.
            book = load_workbook(path, data_only=True)
    except Exception as error:  # openpyxl passes on whatever zip and XML raise.
        raise RestyleError(
            f"{path} cannot be opened as a workbook ({error}). Save it again, with no password."
        ) from None
    tabs = {}
    for tab in book.worksheets:
        rows = ([" ".join(str(value).split()) if value is not None else "" for value in row] for row in tab.values)
        csv.writer(text := io.StringIO()).writerows(rows)
        tabs[tab.title] = text.getvalue()
    return tabs


def _sheet(source: InputFile, plain_quotes: bool, made_up: bool) -> Sheet:
    table = read_table(source, _HEADINGS, plain_quotes=plain_quotes)
    rows, header = [], list[str]()
    for number, row in enumerate(table.rows, 1):
        # A corpus may speak of made-up ratings too.
        notes = [str(text) for name, text in row.cells.items() if column_key(name) not in (SOURCE, REWRITE)]
        made_up = made_up or any(map(_MADE_UP.search, notes or [row.raw]))
        if not row.cells:
            header = next((names for names in _splits(row.raw) if set(table.columns) <= set(names)), header)
            continue
        cells = {
            column_key(name): Cell(source.name, f"{get_column_letter(column)}{number}", row.cells.get(name, "").strip())
            for column, name in enumerate(header, 1)
            if column_key(name) in (ID, REWRITE, *ASPECTS)
        }
        if not cells:
            raise source.error(row.line, "the headings are not on one line above this row. Save the sheet as .xlsx")
        rows.append(cells)
    return Sheet(source.name, rows, made_up)


def _splits(line: str) -> Iterator[list[str]]:
    """Split the header in each possible way. Names may repeat or be blank, so only it gives a column's letter."""
    return (next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for mark in ",;\t|")
