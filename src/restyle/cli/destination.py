"""Where `restyle transfer` writes: a file that appears whole, or a stream."""

import gzip
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from restyle.core.errors import RestyleError
from restyle.files.source import Source
from restyle.files.tables import GZIP
from restyle.store.atomic import whole_file

_MAX_LINKS = 40


@contextmanager
def open_destination(path: Path | None, source: Source | None) -> Iterator[TextIO]:
    """UTF-8 text, gzipped if the name says so. None and - are standard output."""
    if path is None or path == Path("-"):
        _refuse_input(os.fstat(sys.stdout.fileno()), source)
        yield sys.stdout
        return
    old, descriptor = path.stat() if path.exists() else None, _descriptor(path)
    if old:
        _refuse_input(old, source)
        if stat.S_ISDIR(old.st_mode) or stat.S_ISBLK(old.st_mode):
            raise RestyleError(f"--output needs a file's name, and {path} is a folder or a device.")
    with ExitStack() as stack:
        binary: Any
        if descriptor is not None:  # Opened by its name, a file that the shell appends to would be emptied.
            binary = stack.enter_context(open(descriptor, "wb", closefd=False))
        elif old and not stat.S_ISREG(old.st_mode):
            binary = stack.enter_context(path.open("wb"))
        else:
            draft = stack.enter_context(whole_file(Path(os.path.realpath(path))))
            draft.touch(0o600 if old else 0o666)  # Private until it takes the old file's mode.
            binary = stack.enter_context(draft.open("wb"))
        if path.suffix.lower() in GZIP:
            binary = stack.enter_context(gzip.GzipFile("", "wb", compresslevel=6, fileobj=binary, mtime=0))
        yield stack.enter_context(io.TextIOWrapper(binary, "utf-8", "backslashreplace", newline=""))


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    for _ in range(_MAX_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _refuse_input(target: os.stat_result, source: Source | None) -> None:
    if source and stat.S_ISREG(target.st_mode) and os.path.samestat(target, os.fstat(source.stream.fileno())):
        raise RestyleError(f"The output is the same file as {source.name}. Write to another file.")
