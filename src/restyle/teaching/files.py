"""A user's file of pairs, as a teacher."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.corpora.prepare import is_held_out
from restyle.files.columns import Column, column_key
from restyle.files.source import open_source
from restyle.files.tables import cell_text, read_table
from restyle.steps.run import Run
from restyle.store.atomic import read_stored_lines
from restyle.store.pairs import Pair, save_pairs
from restyle.text.styles import cell_style

_SIDES = [Column([[name]], "a header that names it") for name in ("source", "target")]


def _read(path: Path, styles: list[str]) -> Iterator[Pair]:
    """`style` and `to` are blank where the file does not give them."""
    with open_source(path) as source:
        table = read_table(source, _SIDES)
        for row in table.rows:
            cells = {column_key(name): cell for name, cell in row.cells.items()}
            names = [cell_style(cells.get(column)) for column in ("style", "to")]
            if unknown := set(names) - {"", *styles}:
                raise source.error(row.line, f"the style '{min(unknown)[:40]}' is not one of {', '.join(styles)}")
            if names[0] and names[0] == names[1]:
                raise source.error(row.line, f"style and to are both '{names[0]}'. A pair goes from one to another")
            if all(texts := [" ".join(cell_text(source, row, column).split()) for column in table.columns]):
                yield Pair(*texts, *names)


def read_pairs(run: Run) -> None:
    """Drop the pairs that hold dev or test text, and let the guide fill in each direction that is not given."""
    info, held_out = run.tokens.info, set(read_stored_lines(run.folder / "held-out.txt"))
    found = list(_read(path := Path(run.values["file"]), info.styles))
    if not (kept := [pair for pair in found if not is_held_out(pair, held_out, info)]):
        raise RestyleError(f"{path} has no pair to learn from, once blank rows and held-out text are dropped.")
    guide, pairs = run.classifier("guide"), []
    before, after = (np.array(guide.probabilities([pair[side] for pair in kept])) for side in (0, 1))
    for pair, gains in zip(kept, after - before, strict=True):
        ranked = [info.styles[index] for index in gains.argsort()]
        to = pair.to or next(style for style in reversed(ranked) if style != pair.style)
        pairs.append(pair._replace(style=pair.style or next(style for style in ranked if style != to), to=to))
    tell(f"{path}: {len(pairs):,} pairs, and {len(found) - len(kept):,} left out as dev or test text.")
    save_pairs(pairs, run.path("{dir}/taught/{variant}.jsonl"))
