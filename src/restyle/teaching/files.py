"""A user's file of pairs, as a teacher."""

from collections.abc import Iterator

import numpy as np

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.corpora.paired import read_pairs_file
from restyle.corpora.prepare import is_held_out
from restyle.corpora.settings import FilesData
from restyle.steps.run import Run
from restyle.store.atomic import read_stored_lines
from restyle.store.pairs import Pair, save_pairs


def read_pairs(run: Run) -> None:
    """Drop the pairs that hold dev or test text, and let the guide fill in each direction that is not given."""
    info, held_out = run.tokens.info, set(read_stored_lines(run.folder / "held-out.txt"))
    found = list(read_pairs_file(FilesData(source="files", path=(path := run.values["file"])), info.styles))
    if not (kept := [pair for pair in found if not is_held_out(pair, held_out, info)]):
        raise RestyleError(f"{path} has no pair to learn from, once blank rows and held-out text are dropped.")
    pairs = kept if all(pair.style and pair.to for pair in kept) else list(_directed(run, kept))
    tell(f"{path}: {len(pairs):,} pairs, and {len(found) - len(kept):,} left out as dev or test text.")
    save_pairs(pairs, run.path("{dir}/taught/{variant}.jsonl"))


def _directed(run: Run, pairs: list[Pair]) -> Iterator[Pair]:
    guide, styles = run.classifier("guide"), run.tokens.info.styles
    before, after = (np.array(guide.probabilities([pair[side] for pair in pairs])) for side in (0, 1))
    for pair, gains in zip(pairs, after - before, strict=True):
        ranked = [styles[index] for index in gains.argsort()]
        to = pair.to or next(style for style in reversed(ranked) if style != pair.style)
        yield pair._replace(style=pair.style or next(style for style in ranked if style != to), to=to)
