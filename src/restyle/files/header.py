"""Telling a table's header from the titles above it and the data below it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from restyle.files.columns import Column

Cells = Sequence[str]

_NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/ -]*")
_NOTE = re.compile(r"\b\d+\b|:(\s|$)|^\s*#|^ \S")
"""In a cell of a title: a date or a count, `Author:`, a comment, or the space after a comma in prose."""


def fitness(cells: Cells, wanted: Sequence[Column]) -> tuple[int, bool]:
    """The header is the first row that names the most wanted columns. A row of one cell is more likely a title."""
    return sum(bool(column.matches(cells)) for column in wanted), is_wide(cells)


def is_wide(cells: Cells) -> bool:
    return _filled(cells) > 1


def header_of(rows: Sequence[Cells], index: int) -> int:
    """Which row heads the table that `rows[index]` is in. A cell of data may happen to spell a column's name."""
    row = rows[index]
    has_number = any(map(_NUMBER.fullmatch, row))
    stands_apart = index > 0 and not _filled(rows[index - 1]) and all(map(_filled, rows[index + 1 : index + 2]))
    if stands_apart and is_wide(row) and not has_number:
        return index
    for place, above in enumerate(rows[:index]):
        names = _filled(above) + (not "".join(above[:1]))  # The column of a data frame's index has no name.
        is_title = names < _filled(row) or 2 * (_marks(above) - _marks(row)) >= names
        if names > 1 and (has_number or not is_title):
            return place
    return index


def unique_names(names: Iterable[str]) -> list[str]:
    """A name that recurs gets a number, so that no column hides another."""
    unique, numbers = dict[str, None](), Counter[str]()
    for name in names:
        free = name
        while free in unique:
            numbers[name] += 1
            free = f"{name}.{numbers[name]}"
        unique[free] = None
    return list(unique)


def _filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _marks(cells: Cells) -> int:
    return sum(bool(_NOTE.search(cell)) for cell in cells)
