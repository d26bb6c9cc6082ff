"""Writing one rater's sheet. It is a workbook because CSV has no way to say that a cell is text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from restyle.ratings.instructions import QUESTIONS
from restyle.ratings.key import ASPECTS, ID, REWRITE, SCALE, SOURCE, TARGET, Key

_WIDTHS = {ID: 15, SOURCE: 55, TARGET: 14, REWRITE: 55} | dict.fromkeys(ASPECTS, 10)
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_RULE = Border(top=Side(style="thin"))
_ESCAPE = re.compile(r"_(?=x[0-9a-fA-F]{4}_)")
"""A workbook spells the character A as _x0041_."""


def write_workbook(path: Path, key: Key, rater: int, instructions: Sequence[str]) -> None:
    """The ratings are the first and open tab, which is the one that a spreadsheet saves as CSV."""
    book = Workbook()
    book.active.title = "Ratings"
    _write_rows(book.active, key, rater)
    tab = book.create_sheet("Instructions")
    tab.column_dimensions["A"].width = 120
    for row, paragraph in enumerate(instructions, 1):
        _put_text(tab.cell(row, 1), paragraph)
    tab["A1"].font = Font(bold=True)
    book.save(path)


def _write_rows(tab: Any, key: Key, rater: int) -> None:
    rows = sorted(
        (rewrite.ids[rater], sentence.source, sentence.to, rewrite.text)
        for sentence in key.sentences
        for rewrite in sentence.rewrites
    )
    for column, (name, width) in enumerate(_WIDTHS.items(), 1):
        letter = get_column_letter(column)
        tab.cell(1, column, name).font = Font(bold=True)
        tab.column_dimensions[letter].width = width
        if name in ASPECTS:
            tab.add_data_validation(_whole_score(name, f"{letter}2:{letter}{len(rows) + 1}"))
    for index, row in enumerate(rows):
        for column, text in enumerate(row, 1):
            _put_text(tab.cell(index + 2, column), text)
        if row[1:3] != rows[index - 1][1:3]:
            for column in range(1, len(_WIDTHS) + 1):
                tab.cell(index + 2, column).border = _RULE
    tab.freeze_panes = "A2"


def _whole_score(aspect: str, cells: str) -> DataValidation:
    return DataValidation(
        sqref=cells,
        type="whole",
        operator="between",
        formula1=SCALE[0],
        formula2=SCALE[-1],
        allow_blank=True,
        showInputMessage=True,
        prompt=QUESTIONS[aspect],
        showErrorMessage=True,
        error=f"Give a whole number from {SCALE[0]} to {SCALE[-1]}.",
    )


def _put_text(cell: Any, text: str) -> None:
    cell.value = _ESCAPE.sub("_x005F_", text)
    # The type makes it text now. The format and the prefix keep it so after a rater opens the cell and leaves it.
    cell.data_type, cell.number_format, cell.quotePrefix, cell.alignment = "s", "@", True, _WRAPPED
