"""Where `restyle transfer` writes: a file that appears whole, or a stream."""

import gzip
import io
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TextIO

from restyle.core.errors import RestyleError
from restyle.core.storage import naming_full_disk, whole_file
from restyle.data.files.input_file import InputFile
from restyle.data.files.tables import GZIP

_MAX_LINKS = 40


@contextmanager
def open_destination(path: Path | None, source: InputFile | None) -> Iterator[TextIO]:
    """Open a place to write UTF-8 text, gzipped if the name says so. None and - are standard output."""
    if path is None or path == Path("-"):
        refuse_input(os.fstat(sys.stdout.fileno()), source)
        yield sys.stdout
        return
    old, descriptor = path.stat() if path.exists() else None, _descriptor(path)
    if old:
        refuse_input(old, source)
        if stat.S_ISDIR(old.st_mode) or stat.S_ISBLK(old.st_mode):
            raise RestyleError(f"--output needs a file's name, and {path} is a folder or a device.")
    with ExitStack() as stack:
        binary: Any
        if descriptor is not None:  # Opened by its name, a file that the shell appends to would be emptied.
            binary = stack.enter_context(open(descriptor, "wb", closefd=False))
        elif old and not stat.S_ISREG(old.st_mode):
            binary = stack.enter_context(path.open("wb"))
        else:
            binary = stack.enter_context(_unnamed_draft(Path(os.path.realpath(path)), 0o600 if old else _mode(source)))
        if path.suffix.lower() in GZIP:
            binary = stack.enter_context(gzip.GzipFile("", "wb", compresslevel=6, fileobj=binary, mtime=0))
        yield stack.enter_context(io.TextIOWrapper(binary, "utf-8", "backslashreplace", newline=""))


@contextmanager
def _unnamed_draft(path: Path, mode: int) -> Iterator[IO[bytes]]:
    """Write to a file with no name until the text is whole, so that not even a kill leaves part of it behind."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        descriptor, can_link = os.open(path.parent, os.O_TMPFILE | os.O_RDWR, mode), True
    except (AttributeError, OSError):  # Only Linux can name such a file later, and not on every file system.
        with TemporaryFile(dir=path.parent) as spool:
            descriptor, can_link = os.dup(spool.fileno()), False
    with os.fdopen(descriptor, "rb") as whole:
        with naming_full_disk(path), os.fdopen(os.dup(descriptor), "wb") as binary:
            yield binary
        os.fsync(descriptor)
        with whole_file(path) as draft:
            if can_link:
                os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
                return
            draft.touch(mode)
            whole.seek(0)
            with draft.open("wb") as copy:
                shutil.copyfileobj(whole, copy)


def _mode(source: InputFile | None) -> int:
    """Choose permissions that make a new file no more readable than the file that it comes from."""
    given = os.fstat(source.stream.fileno()) if source else None
    return 0o600 | (given.st_mode & 0o066) if given and stat.S_ISREG(given.st_mode) else 0o666


def _descriptor(path: Path) -> int | None:
    """Return the open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    for _ in range(_MAX_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def refuse_input(target: os.stat_result, source: InputFile | None) -> None:
    if source and stat.S_ISREG(target.st_mode) and os.path.samestat(target, os.fstat(source.stream.fileno())):
        raise RestyleError(f"The output is the same file as {source.name}. Write to another file.")
