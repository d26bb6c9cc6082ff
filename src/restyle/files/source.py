"""A user's file, or standard input, read a line at a time."""

import os
import re
import select
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple, TextIO

from restyle.core.errors import RestyleError

MAX_LINE = 1_000_000
"""Characters in a line or a cell: about two novels."""
BOM = "\ufeff"

_UNDECODED = re.compile(r"[\0\udc80-\udcff]")


class Line(NamedTuple):
    number: int
    raw: str
    """With its line ending."""

    @property
    def text(self) -> str:
        return self.raw.rstrip("\r\n")


class Source:
    """Iterate over it once. LF, CRLF and CR all end a line."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self.stream, self.name, self.has_bom = stream, name, False
        self._is_file = stream.seekable() and not stream.isatty()

    def __iter__(self) -> Iterator[Line]:
        number = 0
        try:
            for number, raw in enumerate(iter(partial(self.stream.readline, MAX_LINE + 3), ""), 1):
                if number == 1 and raw.startswith(BOM):
                    raw, self.has_bom = raw[1:], True
                line = Line(number, raw)
                if fault := _UNDECODED.search(raw):
                    raise self._not_text(number, " (it holds a NUL byte)" if fault[0] == "\0" else "")
                if len(line.text) > MAX_LINE:
                    raise self.error(number, f"longer than the limit of {MAX_LINE:,} characters. Break it into lines")
                yield line
        except UnicodeError:  # In UTF-16 and its like, a fault cannot be read past.
            raise self._not_text(number + 1) from None

    def error(self, line: int, cause: str) -> RestyleError:
        return RestyleError(f"{self.name}, line {line}: {cause}.")

    def is_waiting(self) -> bool:
        """Whether the next line may be long in coming, as from a keyboard or `tail -f`."""
        if self._is_file:
            return False
        return self.stream.isatty() if os.name == "nt" else not select.select([self.stream], [], [], 0)[0]

    def _not_text(self, line: int, detail: str = "") -> RestyleError:
        advice = "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16"
        return self.error(line, f"not {self.stream.encoding.upper()} text{detail}. {advice}")


@contextmanager
def open_source(path: Path | None, encoding: str = "utf-8") -> Iterator[Source]:
    """None is standard input."""
    name, file = (str(path), path) if path else ("standard input", 0)
    try:
        stream = open(file, encoding=encoding, errors="surrogateescape", newline="", closefd=bool(path))  # noqa: SIM115
    except LookupError:
        raise RestyleError(f"Unknown encoding '{encoding}'. Common ones are utf-8, cp1252 and utf-16.") from None
    except OSError as error:
        raise RestyleError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
    with stream:
        yield Source(stream, name)
