"""A user's table of pairs: the columns `source` and `target`, and perhaps `style` and `to` for their styles."""

import random
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.corpora.labelled import MIN_TEXTS, STYLE_NAMES, TEXT_NAMES, Labelled
from restyle.corpora.settings import FilesData
from restyle.files.columns import Column, column_key
from restyle.files.source import open_source
from restyle.files.tables import cell_text, read_table
from restyle.store.pairs import Pair
from restyle.text.styles import cell_style

_SIDES = ("source", "target")


def read_pairs_file(data: FilesData, styles: list[str] | None = None) -> Iterator[Pair]:
    """`style` and `to` are blank where the file does not give them. Any that it gives must be among `styles`."""
    with open_source(Path(data.path).expanduser(), data.encoding) as source:
        wanted = [Column([[name]], "a header that names it") for name in _SIDES]
        table = read_table(source, wanted, plain_quotes=data.plain_quotes, sheet=data.sheet)
        for row in table.rows:
            cells = {column_key(name): cell for name, cell in row.cells.items()}
            names = [cell_style(cells.get(column)) for column in ("style", "to")]
            if styles and (unknown := set(names) - {"", *styles}):
                raise source.error(row.line, f"the style '{min(unknown)[:40]}' is not one of {', '.join(styles)}")
            if names[0] and names[0] == names[1]:
                raise source.error(row.line, f"style and to are both '{names[0]}'. A pair goes from one to another")
            texts = [" ".join(cell_text(source, row, column).split()) for column in table.columns]
            if all(texts):
                yield Pair(*(text.encode(errors="replace").decode() for text in texts), *names)


def is_paired(data: FilesData) -> bool:
    """Whether it is a table of pairs. In a table with a column of texts, `source` and `target` mean other things."""
    if data.text_column or data.style_column or not (path := Path(data.path).expanduser()).is_file():
        return False
    with open_source(path, data.encoding) as source:
        try:
            wanted = [Column([[name]], "") for name in _SIDES]
            names = read_table(source, wanted, plain_quotes=data.plain_quotes, sheet=data.sheet).names
        except RestyleError:
            return False
    keys = set(map(column_key, names))
    return keys.isdisjoint(TEXT_NAMES[0]) and any(keys.isdisjoint(chain(*own)) for own in (TEXT_NAMES, STYLE_NAMES))


def read_paired(data: FilesData) -> list[Labelled]:
    """Both sides of each pair, each with the other as its reference. A tenth, up to `held_out`, are dev."""
    pairs = list(dict.fromkeys(read_pairs_file(data)))
    if len(pairs) < 2 * MIN_TEXTS:
        raise RestyleError(
            f"{data.path} has {len(pairs)} different pairs, and training needs {2 * MIN_TEXTS} at least."
        )
    named = {name for pair in pairs for name in (pair.style, pair.to)} - {""}
    dev, texts = set(random.Random(data.seed).sample(pairs, min(data.held_out, len(pairs) // 10))), []
    for pair in pairs:
        style, to = _styles(pair, named, data.path)
        for text, own, wanted, other in ((pair.source, style, to, pair.target), (pair.target, to, style, pair.source)):
            texts.append(Labelled(text, own, data.path, 0, "dev" if pair in dev else "train", wanted, (other,)))
    return texts


def _styles(pair: Pair, named: set[str], path: str) -> tuple[str, str]:
    """A side without a name takes the file's other style, or else the name of its column."""
    others = named - {pair.style, pair.to}
    if not (pair.style and pair.to) and (len(others) > 1 or (others and not pair.style and not pair.to)):
        raise RestyleError(f"{path} names no direction for '{pair.source[:40]}'. Fill in its style and to.")
    return pair.style or min(others, default=_SIDES[0]), pair.to or min(others, default=_SIDES[1])
