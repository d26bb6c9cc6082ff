"""Rewriting an input of any size, in constant memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from restyle.api.results import Result
from restyle.core.errors import RestyleError
from restyle.files.rows import Row
from restyle.files.source import Source
from restyle.rewriting.rewriter import Status
from restyle.text.styles import row_target

_BATCH_CHARACTERS = 200_000
_BATCH_ROWS = 2000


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
) -> Iterator[list[tuple[Row, Result]]]:
    """From rows, each with its text, to batches of rows, each with its result.

    A batch ends early where the input `is_waiting`, so no answer is held back for lines that have not come.
    """

    def answer() -> list[tuple[Row, Result]]:
        options = {"to": list(map(targets.of, rows, texts))} if targets else {}
        return list(zip(rows, rewrite(texts, **options), strict=True))

    rows, texts, held = list[Row](), list[str](), 0
    for row, text in items:
        rows.append(row)
        texts.append(text)
        held += len(row.raw or text)
        if held >= _BATCH_CHARACTERS or len(rows) >= _BATCH_ROWS or is_waiting():
            yield answer()
            rows, texts, held = [], [], 0
    yield answer()


class Tally:
    """How many sentences had each status."""

    def __init__(self) -> None:
        self.counts = Counter[Status]()

    def add(self, results: Iterable[Result]) -> None:
        self.counts.update(sentence.status for result in results for sentence in result.sentences)

    def __str__(self) -> str:
        total, shares = self.counts.total(), ", ".join(f"{self.counts[status]} {status}" for status in Status)
        return f"{total} sentence{'' if total == 1 else 's'}: {shares}."
