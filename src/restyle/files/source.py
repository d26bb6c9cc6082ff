"""A user's file, or standard input, read a line at a time."""

import codecs
import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple, TextIO

from restyle.core.errors import RestyleError
from restyle.files.packing import unpack
from restyle.files.pipes import Pipe

MAX_LINE = 1_000_000
"""Characters in a line or a cell: about two novels."""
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
    """With its line ending."""

    @property
    def text(self) -> str:
        return self.raw.rstrip("\r\n")


class Source:
    """Iterate over it once, or else restart it. LF, CRLF and CR all end a line.

    A workbook or a Parquet file has a `kind` and no lines. Its reader takes the bytes from `stream.buffer`.
    """

    def __init__(self, stream: TextIO, name: str, kind: str | None = None, *, has_bom: bool = False) -> None:
        self.stream, self.name, self.kind, self.has_bom = stream, name, kind, has_bom
        self._first_name = name
        self.unit = "row" if kind else "line"
        self.is_file = stream.seekable() and not stream.isatty()
        """Whether it can be read more than once."""
        self._start, self._pipe = stream.buffer.tell() if self.is_file else 0, getattr(stream.buffer, "raw", None)

    def restarted(self) -> "Source":
        """The same file, from its start."""
        self.stream.seek(self._start)
        return Source(self.stream, self._first_name, self.kind, has_bom=self.has_bom)

    def opening(self, size: int, *, patient: bool = False) -> str:
        """Up to `size` characters from the start, which are still to be read. A keyboard has none yet.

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
        """The lines, with one that is over the limit in several pieces."""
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
        """The same pieces, where each must be a whole line."""
        for line in pieces:
            if len(line.text) > MAX_LINE:
                raise self.error(line.number, f"longer than the limit of {MAX_LINE:,} characters. Break it into lines")
            yield line

    def error(self, line: int, cause: str) -> RestyleError:
        return RestyleError(f"{self.name}, {self.unit} {line}: {cause}.")

    def is_waiting(self) -> bool:
        """Whether the next line may be long in coming, as from a keyboard or `tail -f`."""
        return self._pipe.is_waiting() if isinstance(self._pipe, Pipe) else not self.is_file

    def _not_text(self, line: int, detail: str = "") -> RestyleError:
        advice = "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16-le"
        return self.error(line, f"not {self.stream.encoding.upper()} text{detail}. {advice}")


@contextmanager
def open_source(path: Path | None, encoding: str = "utf-8") -> Iterator[Source]:
    """None is standard input. A gzipped file gives what it holds."""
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
        stream = stack.enter_context(io.TextIOWrapper(binary, marked or encoding, "surrogateescape", newline=""))
        yield Source(stream, name, kind, has_bom=bool(marked))
