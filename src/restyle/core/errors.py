"""The error for problems that a user can fix."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from restyle.core.terminal import printable


class RestyleError(Exception):
    """Bad input or a bad set-up. The message names the cause and says what to do."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End the process with one line on standard error, and no traceback, for a problem outside the code."""
    try:
        yield
    except (RestyleError, OSError) as error:
        sys.exit(f"error: {printable(str(error))}")


def style_index(styles: Sequence[str], style: str) -> int:
    """The position of `style`, or an error that lists the known styles."""
    if style not in styles:
        raise RestyleError(f"Unknown style '{style}'. Choose one of: {', '.join(styles)}.")
    return styles.index(style)
