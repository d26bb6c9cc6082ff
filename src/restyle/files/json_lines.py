"""JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from restyle.files.columns import Column
from restyle.files.rows import Row, Table
from restyle.files.source import Line, Source

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"\s*[{:,]\s*")


def read_json_lines(source: Source, head: list[Line], rest: Iterator[Line], wanted: Sequence[Column]) -> Table:
    """The columns are the keys of the first objects. A later object may lack one."""
    first = [_row(source, line) for line in head]
    names = list(dict.fromkeys(name for row in first for name in row.cells))
    for column in wanted:
        if fault := column.fault(names):
            raise source.error(1, fault)
    rows = chain(first, (_row(source, line) for line in rest))
    return Table([column.matches(names)[0] for column in wanted], rows, _replace)


def _row(source: Source, line: Line) -> Row:
    advice = "JSON Lines has one whole object on each line"
    try:
        cells = json.loads(line.raw) if line.text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise source.error(line.number, f"not valid JSON ({getattr(error, 'msg', error)}). {advice}") from None
    if not isinstance(cells, dict):
        raise source.error(line.number, f"not a JSON object. {advice}")
    return Row(*line, cells)


def _replace(row: Row, column: str, text: str) -> str:
    """Writing the whole object again would respell its numbers."""
    spans, end = {}, 0
    while before_key := _BETWEEN.match(row.raw, end):
        key, end = _DECODER.raw_decode(row.raw, before_key.end())
        start = len(row.raw) - len(row.raw[row.raw.index(":", end) + 1 :].lstrip())
        _, end = _DECODER.raw_decode(row.raw, start)
        spans[key] = start, end
    start, end = spans[column]
    return row.raw[:start] + json.dumps(text, ensure_ascii=row.raw.isascii()) + row.raw[end:]
