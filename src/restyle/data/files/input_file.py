"""Opening a user's file or standard input, which may be gzipped or a pipe, and reading it a line at a time."""

import codecs
import gzip
import io
import os
import re
import select
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple, TextIO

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
    """Return the bytes without gzip, and WORKBOOK, PARQUET or, for text, None. `stack` closes what this opens."""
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


PAUSE = 1.0
"""A pipe that takes longer than this to send its start may be a live stream, whose lines should not wait."""
_CHUNK = 1 << 16


class Pipe(io.RawIOBase):
    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._position, self._has_ended = descriptor, 0, False
        self._start = bytearray()
        """The first bytes, which `opening` gathered. They are read before any others."""

    def opening(self, size: int, *, patient: bool = False) -> bytes:
        """Peek at the first `size` bytes, or at as many as come in all or, unless it is `patient`, within `PAUSE`.

        Call it before reading on.
        """
        deadline = time.monotonic() + PAUSE
        while len(self._start) < size and not self._has_ended:
            if self._start and not patient and not self._is_ready(max(0, deadline - time.monotonic())):
                break
            self._start += (chunk := os.read(self._descriptor, _CHUNK))
            self._has_ended = not chunk
        return bytes(self._start)

    def is_waiting(self) -> bool:
        """Return whether more bytes may be long in coming."""
        return self._position >= len(self._start) and not self._is_ready(0)

    def _is_ready(self, seconds: float) -> bool:
        return os.name == "nt" or bool(select.select([self._descriptor], [], [], seconds)[0])

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        if not self._start:
            self.opening(1)
        held = self._start[self._position : self._position + len(buffer)]
        self._position += len(held)
        chunk = held or (b"" if self._has_ended else os.read(self._descriptor, len(buffer)))
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor


MAX_LINE = 1_000_000
"""A line or a cell may have this many characters, which is about two novels."""
BOM = "\ufeff"
STANDARD_INPUT = "standard input"

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
"""A file that starts with a byte-order mark says what its encoding is."""
_UNDECODED = re.compile(r"[\0\udc80-\udcff]")


class Line(NamedTuple):
    number: int
    raw: str
    """It includes the line ending."""

    @property
    def text(self) -> str:
        return self.raw.rstrip("\r\n")


class InputFile:
    """An open input, which can be iterated over once or else restarted. LF, CRLF and CR all end a line.

    A workbook or a Parquet file has a `kind` and no lines. Its reader takes the bytes from `stream.buffer`.
    """

    def __init__(self, stream: TextIO, name: str, kind: str | None = None, *, has_bom: bool = False) -> None:
        self.stream, self.name, self.kind, self.has_bom = stream, name, kind, has_bom
        self._first_name = name
        self.unit = "row" if kind else "line"
        self.is_file = stream.seekable() and not stream.isatty()
        """Whether it can be read more than once."""
        self._start, self._pipe = stream.buffer.tell() if self.is_file else 0, getattr(stream.buffer, "raw", None)

    def restarted(self) -> "InputFile":
        """Return the same file, from its start."""
        self.stream.seek(self._start)
        return InputFile(self.stream, self._first_name, self.kind, has_bom=self.has_bom)

    def opening(self, size: int, *, patient: bool = False) -> str:
        """Peek at up to `size` characters from the start, which are still to be read. A keyboard has none yet.

        A pipe gives what it sends within a second, unless this is `patient`.
        """
        if self.is_file:
            start = self.stream.buffer.read(4 * size)
            self.stream.seek(self._start)
        else:
            start = self._pipe.opening(4 * size, patient=patient) if isinstance(self._pipe, Pipe) else b""
        return start.decode(self.stream.encoding, "replace").removeprefix(BOM)[:size]

    def __iter__(self) -> Iterator[Line]:
        return self.whole_lines(self.pieces())

    def pieces(self) -> Iterator[Line]:
        """Yield the lines, with one that is over the limit in several pieces."""
        if self.kind:
            raise RestyleError(f"{self.name} is {self.kind}, and a text file is needed here, with a text a line.")
        number = 1
        try:
            for index, raw in enumerate(iter(partial(self.stream.readline, MAX_LINE + 3), "")):
                if index == 0 and raw.startswith(BOM):
                    raw, self.has_bom = raw[1:], True
                if fault := _UNDECODED.search(raw):
                    raise self._not_text(number, " (it holds a NUL byte)" if fault[0] == "\0" else "")
                yield Line(number, raw)
                number += raw.endswith(("\n", "\r"))
        except UnicodeError:  # In UTF-16 and its like, a fault cannot be read past.
            raise self._not_text(number) from None

    def whole_lines(self, pieces: Iterable[Line]) -> Iterator[Line]:
        """Pass the pieces on, and refuse one that is not a whole line."""
        for line in pieces:
            if len(line.text) > MAX_LINE:
                raise self.error(line.number, f"longer than the limit of {MAX_LINE:,} characters. Break it into lines")
            yield line

    def error(self, line: int, cause: str) -> RestyleError:
        return RestyleError(f"{self.name}, {self.unit} {line}: {cause}.")

    def is_waiting(self) -> bool:
        """Return whether the next line may be long in coming, as from a keyboard or `tail -f`."""
        return self._pipe.is_waiting() if isinstance(self._pipe, Pipe) else not self.is_file

    def _not_text(self, line: int, detail: str = "") -> RestyleError:
        advice = "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16-le"
        return self.error(line, f"not {self.stream.encoding.upper()} text{detail}. {advice}")


@contextmanager
def open_source(path: Path | None, encoding: str = "utf-8", errors: str = "surrogateescape") -> Iterator[InputFile]:
    """Open a file, gzipped or not, or for None standard input. By default, an undecodable byte is an error."""
    name = str(path) if path else STANDARD_INPUT
    if not path and sys.stdin is None:
        raise RestyleError("Standard input is closed. Name a file with --input.")
    with ExitStack() as stack:
        try:
            "".encode(encoding)
            file = stack.enter_context(open(path or 0, "rb", closefd=bool(path)))
        except LookupError:
            raise RestyleError(f"Unknown encoding '{encoding}'. Common ones are utf-8, cp1252 and utf-16.") from None
        except OSError as error:
            raise RestyleError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
        if not (file.seekable() or file.isatty()):
            file = io.BufferedReader(Pipe(file.fileno()))
        # A keyboard is not read ahead, or its end of input would have to be typed twice.
        binary, kind = (file, None) if file.isatty() else unpack(file, name, stack)
        start = b"" if file.isatty() else binary.peek(4)
        marked = next((codec for mark, codec in _MARKS.items() if start.startswith(mark)), None)
        stream = stack.enter_context(io.TextIOWrapper(binary, marked or encoding, errors, newline=""))
        yield InputFile(stream, name, kind, has_bom=bool(marked))
