"""Showing text that came from a user's file."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` on one line, with whatever a terminal would obey spelt out: an escape character as \\x1b."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def tell(message: str) -> None:
    """One line on standard error."""
    if sys.stderr:  # Where it is closed, `print` would fall back on standard output.
        print(printable(message), file=sys.stderr)
