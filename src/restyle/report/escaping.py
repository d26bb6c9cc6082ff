"""Keeping a corpus's text as text, in each format that would otherwise obey it."""

import re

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
    """A spreadsheet runs a cell that starts like a formula, even in quotes."""
    text = _one_line(text)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
