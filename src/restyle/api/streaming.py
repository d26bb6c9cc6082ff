"""Rewriting an input of any size, in constant memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from time import monotonic
from typing import NamedTuple

from restyle.api.results import Result
from restyle.api.resuming import Journal
from restyle.api.workers import Workers
from restyle.core.errors import RestyleError
from restyle.documents.passages import Passage
from restyle.files.rows import Row

_CHARACTERS_A_ROW = 100
"""A batch of long rows ends at this many characters for each row that it could have had."""
_ALONE_SECONDS = 0.3
"""Of rewriting in this process, before workers are worth starting."""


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
    """Batches of at most `size` rows, each row with its result.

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
    """The last one is never full."""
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
