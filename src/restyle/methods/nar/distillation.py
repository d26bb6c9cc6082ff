"""The pseudo-parallel corpus of Ma and Li's section 3.2."""

from collections.abc import Callable, Sequence
from pathlib import Path

from restyle.store.atomic import read_stored_lines, whole_folder, write_lines
from restyle.store.corpus import Corpus
from restyle.store.pairs import Pair, with_opposites
from restyle.text.tokens import Tokenizer

Distilled = dict[tuple[str, str], list[str]]
"""For each pair of styles (from, to), the teacher's rewrite of each training line of the first."""


def _directions(styles: list[str]) -> list[tuple[str, str]]:
    return [(style, to) for style in styles for to in styles if style != to]


def distill(corpus: Corpus, teacher: Callable[[list[str], str], list[str]]) -> Distilled:
    """Rewrite all the training text into every other style with `teacher(texts, to)`."""
    return {(style, to): teacher(corpus.train[style], to) for style, to in _directions(corpus.info.styles)}


def from_pairs(pairs: Sequence[Pair], tokenizer: Tokenizer) -> tuple[Distilled, Distilled]:
    """The sources and the targets, as tokens.

    Left to learn unpaired, a direction's cycle loss would teach its opposite other words than the pairs do.
    """
    sides: tuple[Distilled, Distilled] = {}, {}
    for pair in with_opposites(pairs):
        for side, text in zip(sides, pair, strict=False):
            side.setdefault((pair.style, pair.to), []).append(tokenizer.normalize(text))
    return sides


def save_distilled(distilled: Distilled, path: Path) -> None:
    with whole_folder(path) as draft:
        for (style, to), lines in distilled.items():
            write_lines(draft / style / f"{to}.txt", lines)


def load_distilled(path: Path, styles: list[str]) -> Distilled:
    return {(style, to): read_stored_lines(path / style / f"{to}.txt") for style, to in _directions(styles)}
