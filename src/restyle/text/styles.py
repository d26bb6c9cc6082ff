"""The names of styles."""

import json
import unicodedata
from collections.abc import Sequence
from typing import Any

import regex

from restyle.core.errors import RestyleError

_UNSAFE = regex.compile(r"[\s\p{Cc}\p{Cs}/\\:*?\"<>|]+|^\.")
_MISSING = regex.compile(
    r"(?i:[#<(\[]?(?:n[/.]?a\.?|-?nan|null|nil|undefined)[>)\]]?)|None|NONE|NaT|\\N|#[A-Z/0]+[!?]|--+|[–—.?]?"
)
"""How R, pandas, databases and spreadsheets write that there is no value. A lower-case `none` can be a style."""
_WHOLE = regex.compile(r"(-?\d+)\.0")
_LONGEST_DESCRIPTION = 1000
"""Every request is charged for the description."""


def style_name(label: str) -> str:
    """Return one name for `Very Good` and `very good `, which can also be a file's name and a fastText label."""
    return str(_UNSAFE.sub("_", unicodedata.normalize("NFKC", label).strip().lower()))


def cell_style(cell: Any) -> str:
    """Return the name of the style in a table's cell, or "" where the cell says that it has none."""
    label = (json.dumps(cell, default=str) if isinstance(cell, list | dict) else str(cell)).strip()
    if whole := _WHOLE.fullmatch(label):  # pandas writes 1 as 1.0 beside a blank.
        label = whole[1]
    return "" if _MISSING.fullmatch(label) else style_name(label)


def chosen_style(choices: Sequence[str] | None, label: str) -> str:
    """Return which of a model's `choices` a label names. A model that has none takes the label as a description."""
    if choices is None:
        return _description(label)
    if (name := style_name(label)) not in choices:
        raise RestyleError(
            f"Unknown style '{label}'. Choose one of: {', '.join(choices)}. For another style, describe it to a large "
            "model alone, with --server and --llm (restyle.load_llm in Python), or make a model with `restyle train`."
        )
    return name


def _description(label: str) -> str:
    if not any(map(str.isalpha, words := " ".join(label.split()))):
        raise RestyleError(f"The style '{words:.40}' has no words. Describe it, as in \"friendly, and shorter\".")
    if len(words) > _LONGEST_DESCRIPTION:
        raise RestyleError(f"A style may be described in {_LONGEST_DESCRIPTION:,} characters, and not {len(words):,}.")
    return words if " " in words else words.lower()


def row_target(choices: Sequence[str] | None, cell: Any) -> str | None:
    """Return the style that a row asks for, as `chosen_style` does, or None if it asks for none."""
    if isinstance(cell, str) and (name := style_name(cell)) in (choices or ()):
        return name
    if not (name := cell_style(cell)):
        return None
    if choices is None and not isinstance(cell, str):
        raise RestyleError(f"The style {name:.40} is not text. Describe it in words.")
    return chosen_style(choices, cell if choices is None else name)
