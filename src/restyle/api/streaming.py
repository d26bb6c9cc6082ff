"""Rewriting an input of any size in constant memory, and keeping finished batches so that a run can resume."""

import hashlib
import json
import shutil
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from restyle.api.results import Replacement, Result, Sentence
from restyle.api.workers import Workers
from restyle.core.errors import RestyleError
from restyle.core.storage import cache_folder, make_private
from restyle.data.files.columns import Row
from restyle.methods.rewriter import Status
from restyle.text.documents.passages import Passage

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
        """Return the results that were saved for this batch."""
        if not self.has_batches:
            return None
        path, key = self._place(texts, targets)
        try:
            saved = json.loads(zlib.decompress(_scrambled(path.read_bytes(), key)))
        except (OSError, zlib.error):  # It was never written, or a kill cut it short.
            return None
        return [_result(text, *fields) for text, fields in zip(texts, saved, strict=True)]

    def add(self, texts: Sequence[str | Passage], targets: Sequence[str | None], results: Sequence[Result]) -> None:
        """Save a batch's results. If the cache cannot be written, the run goes on, but cannot be resumed."""
        path, key = self._place(texts, targets)
        saved = json.dumps(list(map(_fields, results)))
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
    """Scramble the data with the key. Doing it twice gives the data back."""
    pad = hashlib.shake_256(key).digest(len(data))
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(pad, np.uint8)).tobytes()


def _fields(result: Result) -> tuple[Any, ...]:
    others = None if result.alternatives is None else list(map(_fields, result.alternatives))
    return result.edits, result.sentences, result.answered_by, others


def _result(
    text: str | Passage, edits: list[Any], sentences: list[Any], authors: list[str] | None, others: list[Any] | None
) -> Result:
    return Result(
        text.text if isinstance(text, Passage) else text,
        [Replacement(*edit) for edit in edits],
        [Sentence(start, end, Status(status), *rest) for start, end, status, *rest in sentences],
        authors,
        alternatives=None if others is None else [_result(text, *fields) for fields in others],
    )


_CHARACTERS_A_ROW = 100
"""A batch of long rows ends at this many characters for each row that it could have had."""
_ALONE_SECONDS = 0.3
"""Workers are worth starting only after this process has rewritten for so long."""


class Item(NamedTuple):
    """A row of the input, the text in it, and the style to write, if any."""

    row: Row
    text: str | Passage
    target: str | None


class _Batch(NamedTuple):
    rows: list[Row]
    texts: list[str | Passage]
    targets: list[str | None]
    is_full: bool = False


def rewrite_stream(
    items: Iterable[Item],
    rewrite: Callable[[list[str | Passage], list[str | None]], list[Result]],
    size: int,
    is_waiting: Callable[[], bool],
    workers: int | None = 1,
    journal: Journal | None = None,
) -> Iterator[list[tuple[Row, Result]]]:
    """Rewrite the items in batches of at most `size` rows, and yield each row with its result.

    A batch ends early where the input `is_waiting`, so no answer is held back for lines that have not come.
    The batches are the same for any number of `workers`. None is one for each core.
    """
    sent, spent = deque[_Batch](), 0.0

    def finished(batch: _Batch, results: list[Result]) -> list[tuple[Row, Result]]:
        if journal and batch.is_full:
            journal.add(batch.texts, batch.targets, results)
        return list(zip(batch.rows, results, strict=True))

    with Workers[list[Result]](workers) as pool:

        def answers(leaving: int = 0) -> Iterator[list[tuple[Row, Result]]]:
            return (finished(sent.popleft(), results) for results in pool.results(leaving))

        batches = _batches(items, size, is_waiting)
        while True:
            try:
                batch = next(batches)
            except StopIteration:
                return
            except RestyleError:
                yield from answers()  # What came before a bad row is written, as it is without workers.
                raise
            if journal and (known := journal.find(batch.texts, batch.targets)):
                yield from answers()
                yield list(zip(batch.rows, known, strict=True))
            elif sent or (batch.is_full and spent >= _ALONE_SECONDS and pool.count > 1):
                pool.submit(partial(rewrite, batch.texts, batch.targets))
                sent.append(batch)
                yield from answers(2 * pool.count if batch.is_full and not is_waiting() else 0)
            else:
                start, results = monotonic(), rewrite(batch.texts, batch.targets)
                spent += monotonic() - start
                yield finished(batch, results)


def _batches(items: Iterable[Item], size: int, is_waiting: Callable[[], bool]) -> Iterator[_Batch]:
    """Group the items into batches. The last one is never full."""
    batch, held = _Batch([], [], []), 0
    for row, text, target in items:
        batch.rows.append(row)
        batch.texts.append(text)
        batch.targets.append(target)
        held += len(row.raw) or len(text)
        if (is_full := held >= size * _CHARACTERS_A_ROW or len(batch.rows) >= size) or is_waiting():
            yield batch._replace(is_full=is_full)
            batch, held = _Batch([], [], []), 0
    yield batch
