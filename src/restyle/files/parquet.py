"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from restyle.core.errors import RestyleError
from restyle.files.columns import Column, find_columns
from restyle.files.header import unique_names
from restyle.files.packing import MAX_UNPACKED, require_within
from restyle.files.rows import Row, Table, as_text
from restyle.files.source import Source

_READ, _WRITTEN = 1000, 20_000
"""Rows at a time. Each batch that is written is a row group."""
_TYPES: list[tuple[set[type], Any]] = [
    ({bool}, pa.bool_()),
    ({int}, pa.int64()),
    ({int, float}, pa.float64()),
    ({datetime}, pa.timestamp("us")),
]
"""For a new file's column whose values all have these Python types. Any other column is text."""


def read_parquet(source: Source, wanted: Sequence[Column]) -> Table:
    with _naming_damage(source):
        # By default it would read whole row groups ahead, and hold them.
        file = pq.ParquetFile(source.stream.buffer, buffer_size=1 << 20, pre_buffer=False)
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        advice = "Write it again with fewer rows in a group"
        require_within(MAX_UNPACKED, group.total_byte_size, f"A row group of {source.name}", advice)
    columns, names = find_columns(source, 1, file.schema_arrow.names, wanted), unique_names(file.schema_arrow.names)
    return Table(columns, _rows(source, file, names), None, ".parquet", names, partial(_save, file))


def write_parquet(stream: IO[bytes], types: Mapping[str, set[type]], rows: Iterator[list[Any]]) -> None:
    """A new file, from the Python types in each column."""
    schema = pa.schema(
        (name, next((kind for allowed, kind in _TYPES if found and found <= allowed), pa.string()))
        for name, found in types.items()
    )
    with pq.ParquetWriter(stream, schema) as writer:
        while batch := list(islice(rows, _WRITTEN)):
            arrays = map(_array, zip(*batch, strict=True), schema.types)
            writer.write_batch(pa.record_batch(list(arrays), schema=schema))


def _array(values: Sequence[Any], kind: Any) -> Any:
    if kind == pa.string():
        values = [None if value is None else as_text(value) for value in values]
    try:
        return pa.array(values, kind)
    except (pa.ArrowException, OverflowError) as error:
        raise RestyleError(f"A value does not fit a Parquet column ({error}). Write another format.") from None


def _rows(source: Source, file: Any, names: list[str]) -> Iterator[Row]:
    number = 0
    with _naming_damage(source):
        for batch in file.iter_batches(_READ, use_threads=False):
            for values in zip(*map(_values, batch.columns), strict=True):
                yield Row(number := number + 1, "", dict(zip(names, values, strict=True)))


def _values(array: Any) -> Any:
    try:
        return array.to_pylist()
    except (ValueError, OverflowError):  # Python's own times have no nanoseconds, and end in the year 9999.
        return array.cast(pa.string()).to_pylist()


def _save(file: Any, stream: IO[bytes], column: str, texts: Iterator[tuple[int, str]]) -> None:
    """The other columns never become Python values, so they keep their types exactly."""
    schema, place = file.schema_arrow, file.schema_arrow.get_field_index(column)
    codec = file.metadata.row_group(0).column(0).compression if file.num_row_groups else "SNAPPY"
    first, change = 1, next(texts, None)
    with pq.ParquetWriter(stream, schema, compression=codec.replace("UNCOMPRESSED", "NONE")) as writer:
        for batch in file.iter_batches(_WRITTEN, use_threads=False):
            values = batch.column(place).to_pylist()
            while change and change[0] < first + len(values):
                values[change[0] - first], change = change[1], next(texts, None)
            writer.write_batch(batch.set_column(place, schema.field(place), _array(values, schema.types[place])))
            first += len(values)


@contextmanager
def _naming_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        cause = " ".join(str(error).split())
        raise RestyleError(f"{source.name} is a damaged or unfinished Parquet file ({cause}). Copy it again.") from None
