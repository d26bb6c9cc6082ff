"""Files that are not plain text: telling them by their first bytes, and unpacking gzip."""

import gzip
import re
import shutil
import tempfile
import zlib
from contextlib import ExitStack
from io import BufferedReader
from typing import Any

from restyle.core.errors import RestyleError

MAX_UNPACKED = 1_000_000_000
"""Bytes in a gzipped file, or in a row group of a Parquet file."""
WORKBOOK, PARQUET, _GZIP = "a workbook or a zip archive", "a Parquet file", "gzip"

_SIGNATURES = {
    _GZIP: rb"\x1f\x8b",
    WORKBOOK: rb"PK\x03\x04",
    PARQUET: rb"PAR1\x15",
    "an old Office file (.xls), or has a password": rb"\xd0\xcf\x11\xe0",
    "an archive of a kind other than gzip": rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]",
    "an Arrow or Feather file": rb"ARROW1\0",
}


def unpack(file: BufferedReader, name: str, stack: ExitStack) -> tuple[Any, str | None]:
    """The file's bytes without gzip, and WORKBOOK, PARQUET or, for text, None. `stack` closes what this opens."""
    stream: Any = file
    if (kind := _kind(stream)) and not file.seekable():  # Each of these is read more than once.
        shutil.copyfileobj(file, stream := stack.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
        stream.seek(0)
    if kind == _GZIP:
        stream = stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb"))
        try:
            # Reading to the end takes seconds at most, and finds a fault before any work is done.
            require_within(MAX_UNPACKED, stream.seek(MAX_UNPACKED + 1), name, "Unpack it first")
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise RestyleError(f"{name} is a damaged or unfinished gzip file ({error}). Copy it again.") from None
        stream.seek(0)
        kind = _kind(stream)
    if kind not in (None, WORKBOOK, PARQUET):
        cause = "gzipped twice" if kind == _GZIP else kind
        raise RestyleError(f"{name} is {cause}. Unpack it, or save it as text, CSV, .xlsx or Parquet.")
    return stream, kind


def require_within(limit: int, size: int, name: str, advice: str) -> None:
    if size > limit:
        raise RestyleError(f"{name} unpacks to more than the limit of {limit // 1_000_000:,} MB. {advice}.")


def _kind(stream: BufferedReader) -> str | None:
    opening = stream.peek(512)
    return next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, opening, re.DOTALL)), None)
