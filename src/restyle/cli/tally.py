"""What `restyle transfer` says of a run when it ends."""

from collections import Counter
from collections.abc import Iterable

from restyle.api.results import STUDENT, TEACHER, Result
from restyle.files.rows import Row
from restyle.rewriting.rewriter import Status

_MOST_REASONS = 20


class Tally:
    """How many sentences had each status, and why the first few were left."""

    def __init__(self) -> None:
        self._counts, self._authors = Counter[Status](), Counter[str]()
        self.reasons: list[str] = []

    def add(self, batch: Iterable[tuple[Row, Result]]) -> None:
        for row, result in batch:
            self._authors.update(result.answered_by or ())
            for start, end, status, _, reason, refused in result.sentences:
                self._counts[status] += 1
                if reason and len(self.reasons) < _MOST_REASONS:
                    line, source = row.line + result.source.count("\n", 0, start), result.source[start:end]
                    would_be = f' It was: "{refused}"' if refused else ""
                    self.reasons.append(f'Line {line}, "{" ".join(source.split())}", was left: {reason}.{would_be}')

    @property
    def strict_status(self) -> int:
        """The exit status under --strict."""
        return 3 if self._counts[Status.NOT_TRANSFERRED] else 4 if self._counts[Status.NO_CHANGE_FOUND] else 0

    @property
    def authors(self) -> str:
        return f"The student answered {self._authors[STUDENT]}, and the teacher {self._authors[TEACHER]}."

    def __str__(self) -> str:
        shown = (status for status in Status if self._counts[status] or status != Status.NO_CHANGE_FOUND)
        total, shares = self._counts.total(), ", ".join(f"{self._counts[status]} {status}" for status in shown)
        return f"{total} sentence{'' if total == 1 else 's'}: {shares}."
