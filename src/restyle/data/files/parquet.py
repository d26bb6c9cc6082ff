"""Parquet, a batch of rows at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from restyle.core.errors import RestyleError
from restyle.data.files.columns import Column, InputTable, Row, as_text, find_columns, unique_names
from restyle.data.files.input_file import MAX_UNPACKED, InputFile, require_within

_READ, _WRITTEN = 1000, 20_000
"""So many rows are read and written at a time. Each batch that is written is a row group."""
_BATCH_BYTES = 20_000_000
_LAST_NANOSECOND = 2**63 - 1
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "LZ4_HADOOP": "LZ4", "UNKNOWN": "LZ4"}
"""The writer's names, where they are not the reader's. Hadoop's LZ4, which Arrow reads and cannot name, becomes LZ4."""
_TYPES: list[tuple[set[type], Any]] = [
    ({bool}, pa.bool_()),
    ({int}, pa.int64()),
    ({int, float}, pa.float64()),
    ({datetime}, pa.timestamp("us")),
]
"""The type of a new file's column whose values all have these Python types. Any other column is text."""


def read_parquet(source: InputFile, wanted: Sequence[Column]) -> InputTable:
    with _naming_damage(source):
        file = _open(source)
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            advice = "Write it again with fewer rows in a group"
            require_within(MAX_UNPACKED, group.total_byte_size, f"A row group of {source.name}", advice)
        widest = _widest_row(source, file)
        file = _open(source, coerce_int96_timestamp_unit=_int96_unit(source, file))
    columns, names = find_columns(source, 1, file.schema_arrow.names, wanted), unique_names(file.schema_arrow.names)
    most = max(1, _BATCH_BYTES // widest)
    rows = _rows(source, file, names, min(_READ, most))
    return InputTable(columns, rows, None, ".parquet", names, partial(_save, source, file, min(_WRITTEN, most)))


def _open(source: InputFile, **options: Any) -> Any:
    # By default it would read whole row groups ahead, and hold them.
    return pq.ParquetFile(source.stream.buffer, buffer_size=1 << 20, pre_buffer=False, **options)


def _leaves(file: Any, physical_type: str) -> list[str]:
    return [column.path for column in file.schema if column.physical_type == physical_type]


def _widest_row(source: InputFile, file: Any) -> int:
    """Return the most bytes of text that a row has on average, in any batch.

    A row group's size counts a value that repeats only once, so the values are measured without being spelt out.
    """
    paths, widest = _leaves(file, "BYTE_ARRAY"), 1
    packed = _open(source, read_dictionary=paths)
    for number in range(file.num_row_groups):
        total = 0
        for batch in packed.iter_batches(_WRITTEN, [number], paths, use_threads=False) if paths else ():
            size = sum(map(_spelt_size, batch.columns))
            total, widest = total + size, max(widest, size // len(batch))
            advice = "Write it again with fewer rows in a group, or without its longest column"
            require_within(MAX_UNPACKED, total, f"A row group of {source.name}", advice)
    return widest


def _spelt_size(array: Any) -> int:
    if pa.types.is_dictionary(array.type) and not pa.types.is_primitive(array.type.value_type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_spelt_size, array.flatten()))
    return _spelt_size(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)


def _int96_unit(source: InputFile, file: Any) -> str:
    """Choose the unit for Spark's old timestamps. Arrow's can reach the year 9999 or have nanoseconds, not both."""
    if not (paths := _leaves(file, "INT96")):
        return "ns"
    needs, readers = set[str](), (_open(source, coerce_int96_timestamp_unit=unit) for unit in ("us", "ns"))
    for coarse, fine in zip(*(each.iter_batches(columns=paths, use_threads=False) for each in readers), strict=True):
        for micro, nano in zip(_times(coarse.columns), _times(fine.columns), strict=True):
            needs.update(["us"] * bool(pc.any(pc.greater(pc.abs(micro), _LAST_NANOSECOND // 1000)).as_py()))
            needs.update(["ns"] * bool(pc.any(pc.not_equal(pc.multiply(micro, 1000), nano)).as_py()))
    if len(needs) > 1:
        cause = "has INT96 timestamps with nanoseconds, and others outside the years 1678 to 2261"
        raise RestyleError(f"{source.name} {cause}, which cannot both be kept. Write them as microseconds.")
    return min(needs, default="us")


def _times(arrays: Iterable[Any]) -> Iterator[Any]:
    for array in arrays:
        if pa.types.is_timestamp(array.type):
            yield array.cast(pa.int64())
        elif pa.types.is_nested(array.type):
            yield from _times(array.flatten() if pa.types.is_struct(array.type) else [array.values])


def write_parquet(stream: IO[bytes], types: Mapping[str, set[type]], rows: Iterator[list[Any]]) -> None:
    """Write a new Parquet file, with each column's type taken from its Python values."""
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


def _rows(source: InputFile, file: Any, names: list[str], size: int) -> Iterator[Row]:
    number = 0
    with _naming_damage(source):
        for batch in file.iter_batches(size, use_threads=False):
            for values in zip(*map(_values, batch.columns), strict=True):
                yield Row(number := number + 1, "", dict(zip(names, values, strict=True)))


def _values(array: Any) -> Any:
    try:
        return array.to_pylist()
    except (ValueError, OverflowError):  # Python's own times have no nanoseconds, and end in the year 9999.
        if pa.types.is_nested(array.type):
            return [array.slice(row, 1).to_string(skip_new_lines=True, window=len(array)) for row in range(len(array))]
        return array.cast(pa.string()).to_pylist()


def _save(
    source: InputFile, file: Any, size: int, stream: IO[bytes], column: str, texts: Iterator[tuple[int, str]]
) -> None:
    """Copy the file with one column rewritten. The others never become Python values, so they keep their types."""
    schema, place = file.schema_arrow, file.schema_arrow.get_field_index(column)
    if pa.types.is_dictionary(kind := schema.types[place]):  # The rewrites may be more than a small index can count.
        kind = pa.dictionary(pa.int32(), kind.value_type, kind.ordered) if _may_overflow(file, column) else kind
        schema = schema.set(place, schema.field(place).with_type(kind))
    footer, first, change = dict(file.metadata.metadata or {}), 1, next(texts, None)
    options = _writer_options(source, file) | {"store_schema": bool(footer.pop(b"ARROW:schema", None))}
    try:
        with pq.ParquetWriter(stream, schema, **options) as writer:
            for batch in file.iter_batches(size, use_threads=False):
                array = batch.column(place)
                if change and change[0] < first + len(batch):
                    values = array.to_pylist()
                    while change and change[0] < first + len(values):
                        values[change[0] - first], change = change[1], next(texts, None)
                    array = _array(values, pa.large_string())
                elif pa.types.is_dictionary(kind):  # Its dictionary also has the old texts of other batches.
                    array = array.dictionary_decode()
                array = array.dictionary_encode() if pa.types.is_dictionary(kind) else array
                writer.write_batch(batch.set_column(place, schema.field(place), array.cast(kind)))
                first += len(batch)
            writer.add_key_value_metadata(footer)
    except pa.ArrowException as error:
        raise RestyleError(
            f"{source.name} cannot be written again as Parquet ({error}). Write another format."
        ) from None


def _may_overflow(file: Any, column: str) -> bool:
    """Return whether a dictionary column may outgrow its index, as equal texts can get different rewrites."""
    index = file.schema_arrow.field(column).type.index_type
    return bool(index.bit_width < 32 and file.metadata.num_rows >= 2 ** (index.bit_width - 1))


def _writer_options(source: InputFile, file: Any) -> dict[str, Any]:
    """Return the options that store each column as it was stored."""
    columns, is_old = list(file.schema), bool(_leaves(file, "INT96"))
    if is_old and any(column.logical_type.type == "TIMESTAMP" for column in columns):
        cause = "has both INT96 timestamps and others, and a copy can have only one kind"
        raise RestyleError(f"{source.name} {cause}. Write them all as microseconds, or write another format.")
    codec = file.metadata.row_group(0).column(0).compression if file.num_row_groups else "SNAPPY"
    decimals = (column for column in columns if column.logical_type.type == "DECIMAL")
    return {
        "compression": _CODECS.get(codec, codec),
        "use_deprecated_int96_timestamps": is_old,
        "store_decimal_as_integer": any(column.physical_type.startswith("INT") for column in decimals),
    }


@contextmanager
def _naming_damage(source: InputFile) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        cause = " ".join(str(error).split())
        raise RestyleError(f"{source.name} is a damaged or unfinished Parquet file ({cause}). Copy it again.") from None
