"""What `restyle transfer` writes: text, the table again, JSON Lines or a diff."""

import json
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from typer import style

from restyle.api.results import Result
from restyle.cli.inputs import Input
from restyle.core.errors import RestyleError
from restyle.core.terminal import printable
from restyle.files.rows import Row
from restyle.files.source import BOM
from restyle.store.atomic import whole_file


@contextmanager
def open_output(path: Path | None, given: Input, form: str) -> Iterator[Callable[[list[tuple[Row, Result]]], None]]:
    """Yield a function that writes a batch. A file at `path` appears only once it is whole."""
    _refuse_to_lose_data(path, given)
    with ExitStack() as stack:
        stream: TextIO = sys.stdout
        if path:
            draft = stack.enter_context(whole_file(path.resolve()))
            stream = stack.enter_context(draft.open("w", encoding="utf-8", errors="backslashreplace", newline=""))
            if given.table and given.source and given.source.has_bom and form == "text":
                stream.write(BOM)  # Without it, a spreadsheet would misread the accents.
        terminal = stream.isatty()

        def write(batch: list[tuple[Row, Result]]) -> None:
            stream.write("".join(_render(row, result, given, form, terminal) for row, result in batch))
            stream.flush()

        yield write


def diff(result: Result, *, colour: bool) -> str:
    """The text on one line, with what went and what came. Without colour, they are marked as by git's --word-diff."""
    line = ""
    for kept, old, new in (map(printable, part) for part in result.parts()):
        line += kept
        if old:
            line += style(old, fg="red", strikethrough=True) if colour else f"[-{old}-]"
        if new:
            line += style(new, fg="green", bold=True) if colour else f"{{+{new}+}}"
    return line


def _render(row: Row, result: Result, given: Input, form: str, terminal: bool) -> str:
    if form == "diff":
        text = diff(result, colour=terminal and not os.environ.get("NO_COLOR"))
    elif form == "jsonl":
        text = json.dumps({"line": row.line, **result.as_dict()}, ensure_ascii=False).translate(_JSON_LINE_BREAKS)
    elif given.table:
        text = given.table.replace(row, given.table.columns[0], result.output) if result.edits else row.raw
        return _for_terminal(text) if terminal else text
    else:
        text = result.output
    if given.table and not row.cells:
        return ""
    return (_for_terminal(text) if terminal and form != "diff" else text) + "\n"


_JSON_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
"""JSON allows them in a string, but some readers of JSON Lines would end a line there."""


def _for_terminal(text: str) -> str:
    return "\n".join(printable(line.removesuffix("\r")) for line in text.split("\n"))


def _refuse_to_lose_data(path: Path | None, given: Input) -> None:
    if path and not path.exists():
        return
    target = path.stat() if path else os.fstat(sys.stdout.fileno())
    if not stat.S_ISREG(target.st_mode):
        if path:
            raise RestyleError(f"--output needs a file's name, and {path} is a folder or a device.")
    elif given.source and os.path.samestat(target, os.fstat(given.source.stream.fileno())):
        raise RestyleError(f"The output is the same file as {given.source.name}. Write to another file.")
