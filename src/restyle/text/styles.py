"""The names of styles."""

import json
import unicodedata
from collections.abc import Sequence
from typing import Any

import regex

from restyle.core.errors import style_index

_UNSAFE = regex.compile(r"[\s\p{Cc}\p{Cs}/\\:*?\"<>|]+|^\.")
_MISSING = regex.compile(
    r"(?i:[#<(\[]?(?:n[/.]?a\.?|-?nan|null|nil|undefined)[>)\]]?)|None|NONE|NaT|\\N|#[A-Z/0]+[!?]|--+|[–—.?]?"
)
"""How R, pandas, databases and spreadsheets write that there is no value. A lower-case `none` can be a style."""
_WHOLE = regex.compile(r"(-?\d+)\.0")


def style_name(label: str) -> str:
    """Return one name for `Very Good` and `very good `, which can also be a file's name and a fastText label."""
    return str(_UNSAFE.sub("_", unicodedata.normalize("NFKC", label).strip().lower()))


def cell_style(cell: Any) -> str:
    """Return the name of the style in a table's cell, or "" where the cell says that it has none."""
    label = (json.dumps(cell, default=str) if isinstance(cell, list | dict) else str(cell)).strip()
    if whole := _WHOLE.fullmatch(label):  # pandas writes 1 as 1.0 beside a blank.
        label = whole[1]
    return "" if _MISSING.fullmatch(label) else style_name(label)


def row_target(styles: Sequence[str], cell: Any) -> str | None:
    """Return which of a model's styles a row asks for, or None if it asks for none."""
    if isinstance(cell, str) and (name := style_name(cell)) in styles:
        return name
    return styles[style_index(styles, name)] if (name := cell_style(cell)) else None
