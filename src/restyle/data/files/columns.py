"""What every reader of a table shares: its rows, finding its header, and finding its columns by name."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple

from restyle.data.files.input_file import InputFile


class Row(NamedTuple):
    line: int
    raw: str
    """The row as it stands in a text file, with its line ending. A row of a workbook or of Parquet has none."""
    cells: dict[str, Any]
    """The cells are keyed by column. A title, a header and a blank line have none."""


class InputTable(NamedTuple):
    columns: list[str]
    """The table's own name for each column that was asked for."""
    rows: Iterator[Row]
    """In a text file, their `raw` texts make up the whole file."""
    replace: Callable[[Row, str, str], str] | None
    """In a text file, `replace(row, column, text)` is the row's raw text with that cell changed, and the rest kept."""
    form: str = ".csv"
    """The usual suffix of its format."""
    names: Sequence[str] = ()
    """The keys of `cells`, as far as the header shows them."""
    save: Callable[[IO[bytes], str, Iterator[tuple[int, str]]], None] | None = None
    """In any other file, `save(stream, column, texts)` writes a copy, with a new text in the rows of those numbers."""
    why_not_convertible: str | None = None
    """The message for a table that would lose values in another format."""


def finite(value: Any) -> Any:
    """Make a value fit for JSON, in which NaN becomes null and infinity becomes text."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(finite, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else json.dumps(value)
    return value


def with_empty_cells(rows: Iterable[Row], name: str) -> Iterator[Row]:
    """Yield a blank line between two rows of a one-column table as a row whose cell is empty."""
    blanks = list[Row]()
    for row in rows:
        if row.cells or row.raw.strip():
            yield from (blank._replace(cells={name: ""}) for blank in blanks)
            blanks.clear()
            yield row
        else:
            blanks.append(row)
    yield from blanks


def as_text(value: Any) -> str:
    """Write a cell of any type as text, for a format that lacks the type."""
    if isinstance(value, list | dict):
        value = json.dumps(finite(value), ensure_ascii=False, default=as_text)
    text = "" if value is None else value.hex() if isinstance(value, bytes) else str(value)
    return text.encode(errors="backslashreplace").decode()  # JSON can spell half of an emoji, and UTF-8 cannot.


HEAD = 50
"""The columns must be named within this many lines."""


def column_key(name: str) -> str:
    """Return a key that is equal for names that differ only in case and spacing."""
    return " ".join(name.casefold().split())


class Column(NamedTuple):
    """A column that a table must have."""

    choices: Sequence[Sequence[str]]
    """Groups of the names that it may go by. The first group that the table has a name of decides."""
    option: str
    """What a user sets to name it."""

    def matches(self, names: Iterable[str]) -> list[str]:
        """Return the table's names that this column could have."""
        groups = ([name for name in names if column_key(name) in map(column_key, group)] for group in self.choices)
        return next(filter(None, groups), [])

    def fault(self, names: Sequence[str]) -> str | None:
        """Say why the column is not just one of `names`, or return None if it is."""
        if len(found := self.matches(names)) > 1:
            return f"the columns {listed(found)} could each be meant. Rename one, or choose with {self.option}"
        if not found:
            wanted = " or ".join(f"'{name}'" for name in self.choices[0])
            return f"no column is named {wanted}, among {listed(names)}. Add a header, or choose with {self.option}"
        return None


def find_columns(source: InputFile, line: int, names: Sequence[str], wanted: Sequence[Column]) -> list[str]:
    """Match each wanted column to one of `names`, which are from the header on that line."""
    for column in wanted:
        if fault := column.fault(names):
            raise source.error(line, fault)
    return [column.matches(names)[0] for column in wanted]


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"'{name[:40]}'" for name in names[:20]) + (" and more" if len(names) > 20 else "")


Cells = Sequence[str]

_NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/ -]*")
_NOTE = re.compile(r"\b\d+\b|:(\s|$)|^\s*#|^ \S")
"""A cell of a title often has a date or a count, `Author:`, a comment, or the space after a comma in prose."""


def fitness(cells: Cells, wanted: Sequence[Column]) -> tuple[int, bool]:
    """Rank a row as the header, by how many wanted columns it names. A row of one cell is more likely a title."""
    return sum(bool(column.matches(cells)) for column in wanted), is_wide(cells)


def is_wide(cells: Cells) -> bool:
    return _filled(cells) > 1


def header_of(rows: Sequence[Cells], index: int) -> int:
    """Find the row that heads the table that `rows[index]` is in. A cell of data may spell a column's name."""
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
    """Number each name that recurs, so that no column hides another."""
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
