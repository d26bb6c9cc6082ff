"""Rewriting an input of any size, in constant memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from restyle.api.results import Result
from restyle.files.rows import Row
from restyle.methods.edit.editor import Status

_BATCH_CHARACTERS = 200_000
_BATCH_ROWS = 2000


def rewrite_stream(
    items: Iterable[tuple[Row, str]], rewrite: Callable[[list[str]], list[Result]], is_waiting: Callable[[], bool]
) -> Iterator[list[tuple[Row, Result]]]:
    """From rows, each with its text, to batches of rows, each with its result.

    A batch ends early where the input `is_waiting`, so no answer is held back for lines that have not come.
    """
    rows, texts, held = list[Row](), list[str](), 0
    for row, text in items:
        rows.append(row)
        texts.append(text)
        held += len(row.raw)
        if held >= _BATCH_CHARACTERS or len(rows) >= _BATCH_ROWS or is_waiting():
            yield list(zip(rows, rewrite(texts), strict=True))
            rows, texts, held = [], [], 0
    yield list(zip(rows, rewrite(texts), strict=True))


class Tally:
    """How many sentences had each status."""

    def __init__(self) -> None:
        self.counts = Counter[Status]()

    def add(self, results: Iterable[Result]) -> None:
        self.counts.update(sentence.status for result in results for sentence in result.sentences)

    def __str__(self) -> str:
        total, shares = self.counts.total(), ", ".join(f"{self.counts[status]} {status}" for status in Status)
        return f"{total} sentence{'' if total == 1 else 's'}: {shares}."
