"""What the readers of tables give."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple


class Row(NamedTuple):
    line: int
    raw: str
    """As it stands in the file, with its line ending."""
    cells: dict[str, Any]
    """By column. A title, a header and a blank line have none."""


class Table(NamedTuple):
    columns: list[str]
    """The table's own name for each column that was asked for."""
    rows: Iterator[Row]
    """Their `raw` texts make up the whole file."""
    replace: Callable[[Row, str, str], str]
    """`replace(row, column, text)` is the row's raw text with that cell changed, and every other character kept."""
