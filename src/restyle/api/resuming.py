"""Keeping the finished batches of a long run, so that the same command can go on after an interruption."""

import hashlib
import json
import shutil
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from restyle.api.results import Replacement, Result, Sentence
from restyle.documents.passages import Passage
from restyle.rewriting.rewriter import Status
from restyle.store.private import cache_folder, make_private

_KEPT_SECONDS = 14 * 24 * 3600
"""How long the batches of a run that was never finished wait for it."""


class Journal:
    """A file for each batch, in a private folder of the cache.

    A file holds only edits and statuses, scrambled with a key that is made from the batch's own text. So it tells
    nothing to anyone who lacks the input, and a changed input or option finds none.
    """

    def __init__(self, *settings: object) -> None:
        self._settings, top = repr(settings), cache_folder() / "resume"
        self._folder = top / hashlib.sha256(self._settings.encode(errors="backslashreplace")).hexdigest()[:32]
        self.has_batches = self._folder.is_dir()
        with suppress(OSError):
            for old in (folder for folder in top.iterdir() if folder.stat().st_mtime < time.time() - _KEPT_SECONDS):
                shutil.rmtree(old)

    def find(self, texts: Sequence[str | Passage], targets: Sequence[str | None]) -> list[Result] | None:
        """The results that were saved for this batch."""
        if not self.has_batches:
            return None
        path, key = self._place(texts, targets)
        try:
            saved = json.loads(zlib.decompress(_scrambled(path.read_bytes(), key)))
        except (OSError, zlib.error):  # It was never written, or a kill cut it short.
            return None
        return [_result(text, *fields) for text, fields in zip(texts, saved, strict=True)]

    def add(self, texts: Sequence[str | Passage], targets: Sequence[str | None], results: Sequence[Result]) -> None:
        """Where the cache cannot be written, the run goes on, and only cannot be resumed."""
        path, key = self._place(texts, targets)
        saved = json.dumps([(result.edits, result.sentences, result.answered_by) for result in results])
        with suppress(OSError):
            make_private(self._folder.parent)
            self._folder.mkdir(exist_ok=True)
            path.write_bytes(_scrambled(zlib.compress(saved.encode(), 1), key))

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _place(self, texts: Sequence[str | Passage], targets: Sequence[str | None]) -> tuple[Path, bytes]:
        key = hashlib.sha256(repr((self._settings, texts, targets)).encode(errors="backslashreplace")).digest()
        return self._folder / hashlib.sha256(b"name" + key).hexdigest()[:32], key


def _scrambled(data: bytes, key: bytes) -> bytes:
    """Doing it twice gives the data back."""
    pad = hashlib.shake_256(key).digest(len(data))
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(pad, np.uint8)).tobytes()


def _result(text: str | Passage, edits: list[Any], sentences: list[Any], authors: list[str] | None) -> Result:
    return Result(
        text.text if isinstance(text, Passage) else text,
        [Replacement(*edit) for edit in edits],
        [Sentence(start, end, Status(status), *rest) for start, end, status, *rest in sentences],
        authors,
    )
