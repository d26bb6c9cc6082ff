"""Where a model was loaded from, which is all that its pickle holds."""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from restyle.api.kinds import open_rewriter
from restyle.core.errors import RestyleError
from restyle.rewriting.rewriter import Rewriter


class Origin(NamedTuple):
    folder: Path
    device: str
    checksums: tuple[tuple[str, int], ...]
    """Of each file. So a worker never runs another model than its parent, and a cache keyed by the pickle is right."""


def origin_of(folder: Path, device: str) -> Origin:
    names = (str(file.relative_to(folder)) for file in sorted(folder.rglob("[!.]*")) if file.is_file())
    return Origin(folder.resolve(), device, _checksums(folder, names))


@lru_cache(maxsize=2)
def reopen(origin: Origin) -> Rewriter:
    """A worker is sent the model with every task, and opens it once."""
    rewriter = open_rewriter(origin.folder, origin.device)
    if _checksums(origin.folder, dict(origin.checksums)) != origin.checksums:
        raise RestyleError(f"{origin.folder} has changed since this model was loaded from it. Load it again.")
    return rewriter


def _checksums(folder: Path, names: Iterable[str]) -> tuple[tuple[str, int], ...]:
    return tuple((name, zlib.crc32((folder / name).read_bytes())) for name in names if (folder / name).is_file())
