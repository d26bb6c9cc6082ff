"""Rewriting an input of any size, in constant memory."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from time import monotonic

from restyle.api.results import Result
from restyle.api.workers import Workers
from restyle.core.errors import RestyleError
from restyle.files.rows import Row
from restyle.files.source import Source
from restyle.rewriting.rewriter import Status
from restyle.text.styles import row_target

_BATCH_CHARACTERS = 200_000
_BATCH_ROWS = 2000
_ALONE_SECONDS = 0.3
"""Of rewriting in this process, before workers are worth starting."""


class Targets:
    """Each row's own style to write, from a column of its table."""

    def __init__(self, source: Source, column: str, styles: list[str]) -> None:
        self._source, self._column, self._styles = source, column, styles
        self.missing = 0

    def of(self, row: Row, text: str) -> str | None:
        if not text.strip():
            return None
        try:
            target = row_target(self._styles, row.cells.get(self._column))
        except RestyleError as error:
            raise self._source.error(row.line, str(error).removesuffix(".")) from None
        self.missing += target is None
        return target


def rewrite_stream(
    items: Iterable[tuple[Row, str]],
    rewrite: Callable[..., list[Result]],
    is_waiting: Callable[[], bool],
    targets: Targets | None = None,
    workers: int | None = 1,
) -> Iterator[list[tuple[Row, Result]]]:
    """From rows, each with its text, to batches of rows, each with its result.

    A batch ends early where the input `is_waiting`, so no answer is held back for lines that have not come.
    The batches are the same for any number of `workers`. None is one for each core.
    """
    sent, spent = deque[list[Row]](), 0.0
    with Workers[list[Result]](workers) as pool:

        def answers(leaving: int = 0) -> Iterator[list[tuple[Row, Result]]]:
            return (list(zip(sent.popleft(), results, strict=True)) for results in pool.results(leaving))

        batches = _tasks(items, rewrite, is_waiting, targets)
        while True:
            try:
                rows, task, is_full = next(batches)
            except StopIteration:
                return
            except RestyleError:
                yield from answers()  # What came before a bad row is written, as it is without workers.
                raise
            if sent or (is_full and spent >= _ALONE_SECONDS and pool.count > 1):
                pool.submit(task)
                sent.append(rows)
                yield from answers(2 * pool.count if is_full and not is_waiting() else 0)
            else:
                start, results = monotonic(), task()
                spent += monotonic() - start
                yield list(zip(rows, results, strict=True))


def _tasks(
    items: Iterable[tuple[Row, str]],
    rewrite: Callable[..., list[Result]],
    is_waiting: Callable[[], bool],
    targets: Targets | None,
) -> Iterator[tuple[list[Row], Callable[[], list[Result]], bool]]:
    """Each batch's rows, the call that rewrites them, and whether it is full. The last one never is."""

    def task() -> Callable[[], list[Result]]:
        return partial(rewrite, texts, **({"to": list(map(targets.of, rows, texts))} if targets else {}))

    rows, texts, held = list[Row](), list[str](), 0
    for row, text in items:
        rows.append(row)
        texts.append(text)
        held += len(row.raw or text)
        if (is_full := held >= _BATCH_CHARACTERS or len(rows) >= _BATCH_ROWS) or is_waiting():
            yield rows, task(), is_full
            rows, texts, held = [], [], 0
    yield rows, task(), False


class Tally:
    """How many sentences had each status."""

    def __init__(self) -> None:
        self.counts = Counter[Status]()

    def add(self, results: Iterable[Result]) -> None:
        self.counts.update(sentence.status for result in results for sentence in result.sentences)

    def __str__(self) -> str:
        total, shares = self.counts.total(), ", ".join(f"{self.counts[status]} {status}" for status in Status)
        return f"{total} sentence{'' if total == 1 else 's'}: {shares}."
