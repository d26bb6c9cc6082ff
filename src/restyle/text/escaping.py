"""Keeping a corpus's text as text in Markdown, LaTeX and spreadsheets, which would otherwise obey it."""

import re
from collections.abc import Sequence

from tabulate import tabulate

from restyle.core.terminal import printable

_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/|(?<=www)\.")
"""Markup, and what would make a link of a bare address. An underscore inside a word does nothing."""
_LATEX = str.maketrans(
    {
        **{letter: f"\\{letter}" for letter in "&%$#_{}"},
        **{letter: f"{{{letter}}}" for letter in "[]*"},  # After the \\ that ends a row, these are its options.
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "→": r"$\rightarrow$",
        "±": r"$\pm$",
        "−": "$-$",
        "†": r"$^\dagger$",
        "▽": r"$^\bigtriangledown$",
        "‡": r"$^\ddagger$",
    }
)


def for_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))


def for_latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", _one_line(text).translate(_LATEX))


def for_spreadsheet(text: str) -> str:
    """Escape a cell that starts like a formula, which a spreadsheet would run even in quotes."""
    text = _one_line(text)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1) -> str:
    """Lay out cells that are Markdown already. The first `labels` columns are words, and the rest figures."""
    sides = ["left"] * labels + ["right"] * (len(header) - labels)
    return str(tabulate(rows, header, "pipe", disable_numparse=True, colalign=sides if rows else None))
