"""One run of `restyle transfer`: checking the input, rewriting it a batch at a time, and counting what happened."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from restyle.api.model import load
from restyle.api.results import STUDENT, TEACHER, Result, Sentence
from restyle.api.streaming import Item, Journal, rewrite_stream
from restyle.api.texts import Options, TextRewriter, listed_targets
from restyle.cli.outputs import by_line, open_output, rehearse_output
from restyle.core.errors import RestyleError
from restyle.core.terminal import progress_bar, tell
from restyle.data.files.columns import Row
from restyle.data.files.destination import refuse_input
from restyle.data.files.inputs import Input
from restyle.methods.rewriter import Status
from restyle.text.styles import row_target

_MOST_REASONS = 20


class Tally:
    """How many sentences had each status, and why the first few were left."""

    def __init__(self, *, of_document: bool) -> None:
        self._counts, self._authors, self._of_document = Counter[Status](), Counter[str](), of_document
        self.reasons: list[str] = []

    def add(self, batch: Iterable[tuple[Row, Result]]) -> None:
        for row, result in batch:
            self._authors.update(result.answered_by or ())
            for start, end, status, _, reason, refused in result.sentences or self._without_prose(result):
                self._counts[status] += 1
                if reason and len(self.reasons) < _MOST_REASONS:
                    line, source = row.line + result.source.count("\n", 0, start), result.source[start:end]
                    would_be = f' It was: "{refused}"' if refused else ""
                    self.reasons.append(f'Line {line}, "{" ".join(source.split())}", was left: {reason}.{would_be}')

    def _without_prose(self, result: Result) -> list[Sentence]:
        """Count a text that has no sentence as one that was left, unless it is blank or a part of a document."""
        if self._of_document or not result.reason:
            return []
        return [Sentence(0, len(result.source), Status.NOT_TRANSFERRED, None, result.reason)]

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


def choose_model(
    folder: Path | None,
    llm: str | None,
    reply_tokens: int | None,
    teacher: Path | None,
    below: float | None,
    *,
    declined: bool,
) -> TextRewriter:
    """Load a small model, a large one, or a small one that falls back on another. No option goes unused."""
    falls_back, either = declined or below is not None, "--fallback or --declined, to say which sentences"
    if declined and below is not None:
        raise RestyleError("--declined and --fallback are two ways to choose the sentences to send. Choose one.")
    if teacher and not falls_back:
        raise RestyleError(f"--teacher needs {either} go to it.")
    if llm is None and reply_tokens:
        raise RestyleError("--reply-tokens needs --llm.")
    if llm is not None and teacher:
        raise RestyleError("--llm and --teacher both name a model to fall back on. Choose one.")
    if llm is not None and folder and not falls_back:
        raise RestyleError(f"--model with --llm needs {either} go to the large model.")
    if llm is None and not falls_back:
        return load(folder)
    from restyle.api.fallback import load_fallback  # A small model alone does not wait for these.
    from restyle.api.large_model import load_llm
    from restyle.methods.llm.prompt import REPLY_TOKENS

    if llm is None:
        return load_fallback(folder, below, teacher)
    large = load_llm(llm, reply_tokens=reply_tokens or REPLY_TOKENS)
    return load_fallback(folder, below, large) if falls_back else large


class Request(NamedTuple):
    model: TextRewriter
    to: str | None
    """None where the table has a column of targets."""
    options: Options
    workers: int | None


class _Items:
    """The input's rows with their targets. It counts them as they are read."""

    def __init__(self, request: Request, given: Input) -> None:
        self._given, self._choices = given, request.model.choices
        self._to = None if request.to is None else listed_targets(request.to, "", 1, self._choices)[0]
        self.count = self.without_target = 0

    def __iter__(self) -> Iterator[Item]:
        for row, text in self._given.items:
            self.count += 1
            yield Item(row, text, self._to or (self._own_target(row) if str(text).strip() else None))

    def _own_target(self, row: Row) -> str | None:
        assert self._given.source and self._given.table
        try:
            target = row_target(self._choices, row.cells.get(self._given.table.columns[1]))
        except RestyleError as error:
            raise self._given.source.error(row.line, str(error).removesuffix(".")) from None
        self.without_target += target is None
        return target


def carry_out(request: Request, given: Input, output: Path | None, form: str) -> Tally:
    """Rewrite the input in resumable batches. A file is read through first, so a fault at its end costs no work."""
    model, tally, total, journal = request.model, Tally(of_document=given.is_document), None, None
    if given.again:
        if output and output.exists():
            refuse_input(output.stat(), given.source)
        checked = _Items(request, given)
        rehearse_output(output, given, form, (item.row for item in checked))
        given, total = given.again(), checked.count
        assert given.source
        place = os.path.realpath(given.source.name), os.path.realpath(output or "")
        # A large model's replies have a cache of their own, which also knows their server.
        journal = None if model.is_remote else Journal(model.identity, request.to, request.options, place)
        if journal and journal.has_batches:
            tell("Resuming the run that was interrupted.")
    items, rewrite = _Items(request, given), partial(model.results, options=request.options)
    workers = 1 if model.is_remote else request.workers or (1 if model.is_large else None)
    with open_output(output, given, form) as write, progress_bar(total, beside_output=output is None) as advance:
        for batch in rewrite_stream(items, rewrite, model.batch_size, given.is_waiting, workers, journal):
            write(by_line(batch) if given.is_document else batch)
            tally.add(batch)
            advance(len(batch))
    if journal:
        journal.remove()
    if items.without_target:
        tell(f"warning: rows with a text and no target are left as they were: {items.without_target}.")
    return tally
