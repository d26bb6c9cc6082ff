"""What is shown on a terminal: messages, progress, and text that came from a user's file."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE = 1
"""Seconds before a progress bar is shown."""
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Put `text` on one line, and spell out what a terminal would obey: an escape character as \\x1b."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def tell(message: str) -> None:
    """Print one line on standard error."""
    if sys.stderr:  # Where it is closed, `print` would fall back on standard output.
        print(printable(message), file=sys.stderr)


@contextmanager
def progress_bar(total: int | None, *, beside_output: bool) -> Iterator[Callable[[int], object]]:
    """Yield a function that counts finished rows. A long run shows them on a terminal, unless its output goes there."""
    if not (sys.stderr and sys.stderr.isatty()) or (beside_output and sys.stdout.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=" rows", delay=_PATIENCE, leave=False) as bar:
        yield bar.update
