"""Texts and targets as Python users hold them: one, a list, or a column of a data frame. It never imports pandas."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from restyle.core.errors import RestyleError, style_index
from restyle.text.styles import row_target, style_name


def listed_texts(texts: Any) -> list[Any]:
    """Each is a string, or a missing value."""
    if isinstance(texts, Mapping) or hasattr(texts, "columns") or hasattr(texts, "column_names"):
        raise RestyleError(f"texts is a whole {type(texts).__name__}. Pass one column of it, such as data['text'].")
    values = [texts] if _is_one(texts) else list(texts)
    for index, text in enumerate(values):
        if not isinstance(text, str) and not _is_missing(text):
            raise RestyleError(f"texts[{index}] is {text!r:.40}, and not a string.")
    return values


def listed_targets(to: Any, texts: Any, count: int, styles: Sequence[str]) -> list[str | None]:
    """One of `styles` for each of the `count` texts, or None where its own target is missing."""
    if _is_one(to):
        name = style_name(str(to))
        return [name if name in styles else styles[style_index(styles, to)]] * count
    if _is_series(to) and _is_series(texts) and not to.index.equals(texts.index):
        if not (to.index.is_unique and texts.index.isin(to.index).all()):
            raise RestyleError("to and texts have different indexes. Take both from the same rows.")
        to = to.loc[texts.index]
    if len(labels := list(to)) != count:
        raise RestyleError(f"to has {len(labels)} styles for {count} texts. Give one style, or one for each text.")
    return [row_target(styles, label) for label in labels]


def shaped_like(texts: Any, outputs: list[Any]) -> Any:
    if _is_series(texts):
        dtype = "category" if texts.dtype == "category" else texts.dtype  # A rewrite is not among the old categories.
        return sys.modules["pandas"].Series(outputs, index=texts.index, name=texts.name, dtype=dtype)
    return outputs[0] if _is_one(texts) else outputs


def _is_one(value: Any) -> bool:
    return isinstance(value, str | bytes) or not isinstance(value, Iterable)


def _is_series(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "Series", ()))


def _is_missing(value: Any) -> bool:
    blanks = (getattr(sys.modules.get("pandas"), name, None) for name in ("NA", "NaT"))
    return value is None or any(value is blank for blank in blanks) or (isinstance(value, Real) and value != value)
