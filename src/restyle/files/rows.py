"""What the readers of tables give."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple


class Row(NamedTuple):
    line: int
    raw: str
    """As it stands in a text file, with its line ending. A row of a workbook or of Parquet has none."""
    cells: dict[str, Any]
    """By column. A title, a header and a blank line have none."""


class Table(NamedTuple):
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
    """JSON cannot spell NaN, which becomes null, or infinity, which becomes text."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(finite, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else json.dumps(value)
    return value


def with_empty_cells(rows: Iterable[Row], name: str) -> Iterator[Row]:
    """In a table of one column, a blank line between two rows is a row whose cell is empty."""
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
    """A cell of any type, for a format that lacks the type."""
    if isinstance(value, list | dict):
        value = json.dumps(finite(value), ensure_ascii=False, default=as_text)
    text = "" if value is None else value.hex() if isinstance(value, bytes) else str(value)
    return text.encode(errors="backslashreplace").decode()  # JSON can spell half of an emoji, and UTF-8 cannot.
