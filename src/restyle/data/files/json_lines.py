"""JSON objects: one on each line, or all in one array."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from restyle.data.files.columns import HEAD, Column, InputTable, Row, find_columns
from restyle.data.files.input_file import MAX_LINE, InputFile, Line

MAX_DEPTH = 100
_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"\s*[{:,]\s*")
_OPENING, _AFTER = re.compile(r"\s*\[\s*(\]\s*)?"), re.compile(r"\s*(?:,|(\]))\s*")
_ADVICE = "A JSON file must be one array of objects, or have one whole object on each line"
_AHEAD = 2 * MAX_LINE
"""Characters of an array that are read ahead, and so the most that one object is sure to be allowed."""


def read_json_lines(source: InputFile, head: list[Line], rest: Iterator[Line], wanted: Sequence[Column]) -> InputTable:
    return _table(source, (_line(source, line) for line in chain(head, rest)), wanted, ".jsonl")


def read_json_array(source: InputFile, pieces: Iterator[Line], wanted: Sequence[Column]) -> InputTable:
    """Read a JSON array an object at a time, however it is spread over lines."""
    return _table(source, _elements(source, pieces), wanted, ".json")


def _table(source: InputFile, rows: Iterator[Row], wanted: Sequence[Column], form: str) -> InputTable:
    """Make a table whose columns are the keys of the first objects. A later object may lack one."""
    first = list(islice(rows, HEAD))
    names = list(dict.fromkeys(name for row in first for name in row.cells))
    columns = find_columns(source, 1, names, wanted)
    # An object with no keys is a row all the same.
    rows = (
        row if row.cells or "{" not in row.raw else row._replace(cells={columns[0]: None}) for row in chain(first, rows)
    )
    return InputTable(columns, rows, _replace, form, names)


def _line(source: InputFile, line: Line) -> Row:
    try:
        return _row(source, *line, json.loads(line.raw) if line.text.strip() else {})
    except (ValueError, RecursionError) as error:
        raise source.error(line.number, f"not valid JSON ({getattr(error, 'msg', error)}). {_ADVICE}") from None


def _row(source: InputFile, line: int, raw: str, cells: Any) -> Row:
    if not isinstance(cells, dict):
        raise source.error(line, f"not a JSON object. {_ADVICE}")
    if raw.count("[") + raw.count("{") > MAX_DEPTH and _is_too_deep(cells):
        raise source.error(line, f"lists and objects are nested deeper than the limit of {MAX_DEPTH}")
    return Row(line, raw, cells)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, list | dict)]
    return bool(level)


def _elements(source: InputFile, pieces: Iterator[Line]) -> Iterator[Row]:
    """Yield the opening bracket, and then each object with the comma or the bracket that follows it."""
    text, line = _take(pieces), 1
    mark = _OPENING.match(text)
    assert mark
    yield Row(line, raw := mark[0], {})
    while not mark[1]:
        start, line = mark.end(), line + raw.count("\n")
        if len(text) - start < _AHEAD and (more := _take(pieces)):
            text, start = text[start:] + more, 0
        try:
            cells, end = _DECODER.raw_decode(text, start)
            if not (mark := _AFTER.match(text, end)):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, end)
        except (ValueError, RecursionError) as error:
            line += text.count("\n", start, getattr(error, "pos", start))
            cause = f"not valid JSON ({getattr(error, 'msg', error)}), or an object has over {_AHEAD:,} characters"
            raise source.error(line, f"{cause}. {_ADVICE}") from None
        yield _row(source, line, raw := text[start : mark.end()], cells)
    if mark.end() < len(text) or _take(pieces):
        raise source.error(line + raw.count("\n"), f"more follows the end of the array. {_ADVICE}")


def _take(pieces: Iterator[Line]) -> str:
    taken, size = [], 0
    while size < _AHEAD and (piece := next(pieces, None)):
        taken.append(piece.raw)
        size += len(piece.raw)
    return "".join(taken)


def _replace(row: Row, column: str, text: str) -> str:
    """Replace one value in the row's own text, since writing the whole object again would respell its numbers."""
    spans, end = {}, 0
    while before_key := _BETWEEN.match(row.raw, end):
        key, end = _DECODER.raw_decode(row.raw, before_key.end())
        start = len(row.raw) - len(row.raw[row.raw.index(":", end) + 1 :].lstrip())
        _, end = _DECODER.raw_decode(row.raw, start)
        spans[key] = start, end
    start, end = spans[column]
    return row.raw[:start] + json.dumps(text, ensure_ascii=row.raw.isascii()) + row.raw[end:]
