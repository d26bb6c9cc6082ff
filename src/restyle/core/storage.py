"""Writing files so that they appear whole or not at all, and keeping a user's text in private folders."""

import errno
import json
import os
import re
import secrets
import shutil
import socket
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a draft path, which replaces `path` only if the block succeeds. Of several writers, the last one wins."""
    prefix = f".{path.name[:48]}.{zlib.crc32(socket.gethostname().encode()):08x}-"
    draft = path.with_name(f"{prefix}{os.getpid()}-{secrets.token_hex(4)}.partial")
    with naming_full_disk(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(path.parent, prefix)
        try:
            yield draft
            for file in draft.rglob("*") if draft.is_dir() else [draft]:
                if file.is_file():
                    _settle(file)
            _inherit_access(draft, path)
            if draft.is_dir():
                _replace_folder(draft, path)
            else:
                draft.replace(path)
        finally:
            _remove(draft)


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """Remove the drafts of this machine's killed processes."""
    if os.name != "posix":
        return  # There, os.kill would end the process that it asks about.
    for draft in folder.iterdir():
        if match := re.fullmatch(rf"{re.escape(prefix)}(\d+)-\w+(\.old)?\.partial", draft.name):
            with suppress(OSError):  # It is another user's, or another writer is removing it too.
                try:
                    os.kill(int(match[1]), 0)
                except ProcessLookupError:
                    _remove(draft)


def _settle(file: Path) -> None:
    """Bring a file to the disk. One more byte must fit: fastText, for one, says nothing when a write fails."""
    with file.open("rb+", buffering=0) as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.write(b"\0")
        stream.truncate(size)
        os.fsync(stream.fileno())


def _inherit_access(draft: Path, path: Path) -> None:
    """Give the draft the permissions of what it replaces, so that what was private stays so."""
    with suppress(FileNotFoundError):
        old = path.stat()
        if stat.S_ISDIR(old.st_mode) == draft.is_dir():
            with suppress(OSError, AttributeError):  # Only root can give a file away, and Windows has no owners to set.
                os.chown(draft, -1, old.st_gid)
                os.chown(draft, old.st_uid, -1)
            with suppress(PermissionError):  # Some drives have no modes.
                draft.chmod(stat.S_IMODE(old.st_mode))


def _replace_folder(draft: Path, path: Path) -> None:
    """Put the draft in a folder's place. A rename cannot replace a folder, so the old one steps aside first."""
    old = draft.with_suffix(".old.partial")
    while draft.exists():
        with suppress(FileNotFoundError):
            path.rename(old)
        try:
            draft.rename(path)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):  # These mean that another writer came between.
                with suppress(OSError):
                    old.rename(path)
                raise
        _remove(old)


@contextmanager
def naming_full_disk(path: Path) -> Iterator[None]:
    """Say which file found no room, also where a library, such as torch, answers that error with one of its own."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause and not (isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
            cause = cause.__context__
        if not isinstance(cause, OSError) or not cause.errno:
            raise
        message = f"Cannot write {path}: {os.strerror(cause.errno)}. Make room, and run the command again."
        raise OSError(cause.errno, message) from None


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield an empty draft folder, which replaces `path` only if the block succeeds."""
    with whole_file(path) as draft:
        draft.mkdir()
        yield draft


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write UTF-8 text, with a line feed after each line."""
    with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def write_json(path: Path, value: Any) -> None:
    write_lines(path, [json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False)])


def read_stored_lines(path: Path) -> list[str]:
    """Read back what `write_lines` wrote."""
    return path.read_bytes().decode("utf-8").split("\n")[:-1]


def read_json(path: Path) -> Any:
    """Read back what `write_json` wrote."""
    return json.loads(path.read_bytes())


def cache_folder() -> Path:
    """Return the folder of converted networks, judges' answers and interrupted runs' batches. All are made again."""
    return Path(os.environ.get("RESTYLE_CACHE") or user_cache_path("restyle"))


def make_private(folder: Path) -> Path:
    """Create the folder if it is not there, and close it to other users."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(PermissionError):  # Some drives have no modes.
        folder.chmod(0o700)
    return folder


def is_public(path: Path) -> bool:
    """Return whether every user may read the file, or the folder and all that is in it."""
    return all(each.stat().st_mode & stat.S_IROTH for each in (path, *(path.rglob("*") if path.is_dir() else ())))


def private_path(model: Path) -> Path:
    """Return where a model's training text is kept. It is outside the model folder, so that can be shared."""
    model = model.resolve()
    return model.with_name(f"{model.name}.private")


def private_folder(model: Path) -> Path:
    """Create the folder at `private_path`, if it is not there."""
    return make_private(private_path(model))
