"""One run of `restyle transfer`: checking the input, and then rewriting it a batch at a time."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from restyle.api.frames import listed_targets
from restyle.api.resuming import Journal
from restyle.api.streaming import Item, rewrite_stream
from restyle.api.texts import Options, TextRewriter
from restyle.cli.destination import refuse_input
from restyle.cli.inputs import Input
from restyle.cli.outputs import by_line, open_output, rehearse_output
from restyle.cli.tally import Tally
from restyle.core.errors import RestyleError
from restyle.core.terminal import progress_bar, tell
from restyle.files.rows import Row
from restyle.text.styles import row_target


class Request(NamedTuple):
    model: TextRewriter
    to: str | None
    """None where the table has a column of targets."""
    options: Options
    workers: int | None


class _Items:
    """The input's rows with their targets. It counts them as they are read."""

    def __init__(self, request: Request, given: Input) -> None:
        self._given, self._styles = given, request.model.styles
        self._to = None if request.to is None else listed_targets(request.to, "", 1, self._styles)[0]
        self.count = self.without_target = 0

    def __iter__(self) -> Iterator[Item]:
        for row, text in self._given.items:
            self.count += 1
            yield Item(row, text, self._to or (self._own_target(row) if str(text).strip() else None))

    def _own_target(self, row: Row) -> str | None:
        assert self._given.source and self._given.table
        try:
            target = row_target(self._styles, row.cells.get(self._given.table.columns[1]))
        except RestyleError as error:
            raise self._given.source.error(row.line, str(error).removesuffix(".")) from None
        self.without_target += target is None
        return target


def carry_out(request: Request, given: Input, output: Path | None, form: str) -> Tally:
    """A file is read through first, so that a fault at its end costs no work. Its finished batches are kept."""
    model, tally, total, journal = request.model, Tally(), None, None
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
    workers = 1 if model.is_remote else request.workers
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
