"""The options of every command that reads a user's text."""

from typing import Annotated

from typer import Option

Encoding = Annotated[str, Option(metavar="NAME", help="The input's encoding, such as cp1252 or utf-16.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook, where several would do.")]
PlainQuotes = Annotated[
    bool, Option("--plain-quotes", help="Read quote marks in a CSV or TSV file as text, and not as enclosing a cell.")
]
