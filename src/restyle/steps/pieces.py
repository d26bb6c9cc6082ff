"""Checkpoints for long work that is no training loop: each finished piece is kept, and a later run reads it back."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from restyle.core.terminal import tell
from restyle.store.atomic import whole_file


class Pieces(NamedTuple):
    checkpoint: Path | None = None
    """From `Run.checkpoint`, called after the settings were read. With None, nothing is kept."""

    @property
    def folder(self) -> Path | None:
        return self.checkpoint and self.checkpoint.with_suffix(".pieces")

    def data(self, key: Any, work: Callable[[], bytes]) -> bytes:
        """What `work` returns, now or in an earlier run. `key` is JSON, and tells it from the job's other pieces."""
        if not self.folder:
            return work()
        path = self.folder / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:20]
        if path.exists():
            tell(f"Resuming with {path}.")
            return path.read_bytes()
        result = work()
        with whole_file(path) as draft:
            draft.write_bytes(result)
        return result

    def values(self, key: Any, work: Callable[[], Any]) -> Any:
        """The same for a result that is JSON. Its tuples come back as lists."""
        return json.loads(self.data(key, lambda: json.dumps(work()).encode()))


UNKEPT = Pieces()
