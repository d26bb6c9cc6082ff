"""The styles that a user describes, and their examples."""

from collections.abc import Sequence
from pathlib import Path

import regex

from restyle.chat.brief import Shown
from restyle.core.errors import RestyleError
from restyle.corpora.paired import read_pairs_file
from restyle.corpora.settings import FilesData
from restyle.text.styles import cell_style

_NAMED = regex.compile(r"\s*([\w-][\w -]*+)\s*=(.*)", regex.DOTALL)
_LONGEST_NAME = 40
_MOST_EXAMPLES = 20
"""Of a style. Every request is charged for them all."""


def read_styles(given: Sequence[str], source: str) -> dict[str, str]:
    """Each is NAME=WORDS, or a few words that are also its name. `source` names the style of the user's own text."""
    styles: dict[str, str] = {}
    for text in given:
        label, words = match.groups() if (match := _NAMED.fullmatch(text)) else (text, text)
        name = cell_style(label)
        if not name or len(name) > _LONGEST_NAME or not words.strip():
            example = '--style "formal=polite business English"'
            raise RestyleError(f"Cannot read --style '{text[:40]}'. Give a short name and then the words: {example}.")
        if name in (*styles, source):
            raise RestyleError(f"Two styles are called '{name}'. Give each --style, and --from, a name of its own.")
        styles[name] = " ".join(words.encode(errors="replace").decode().split())
    return styles


def read_examples(path: Path, styles: Sequence[str], encoding: str) -> list[Shown]:
    """A table of pairs. With several styles, its column `to` says which each is of."""
    pairs = list(read_pairs_file(FilesData(source="files", path=str(path), encoding=encoding)))
    shown = [Shown(source=one.source, target=one.target, to=one.to or styles[0] * (len(styles) == 1)) for one in pairs]
    if not shown:
        raise RestyleError(f"{path} has no row with both a source and a target.")
    for example in shown:
        if example.to not in styles:
            raise RestyleError(f"{path}: '{example.source[:40]}' needs one of {', '.join(styles)} in the column to.")
    if max(sum(example.to == style for example in shown) for style in styles) > _MOST_EXAMPLES:
        advice = "Keep a few, or learn from them all with `restyle train`"
        raise RestyleError(f"{path} has over {_MOST_EXAMPLES} examples of a style, each paid for each time. {advice}.")
    return shown
