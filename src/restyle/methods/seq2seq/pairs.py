"""Choosing which of a model's rewrites to learn from."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from restyle.methods.seq2seq.engines import Critic
from restyle.methods.seq2seq.settings import PairSettings
from restyle.rewriting.comparing import clauses, keeps_facts, overlap
from restyle.store.pairs import Pair
from restyle.text.tokens import Tokenizer

_SURE = 0.97
"""A clause that both sides have, and whose style the critic is this sure of, was left unturned."""


def filter_pairs(
    pairs: Sequence[Pair], critic: Critic, styles: list[str], settings: PairSettings, *, by_people: bool = False
) -> tuple[list[Pair], Counter[str]]:
    """The pairs to learn from, and what became of the rewrites.

    Each good one is learnt backwards, so that the target is a real sentence. A fluent one is also learnt forwards.
    """
    sources, targets = (critic.judge([pair[side] for pair in pairs]) for side in (0, 1))
    kept, counts, fluent = [], Counter[str](), np.quantile(sources.natural, settings.fluency) if pairs else 0
    standing = [set(clauses(pair.source)) & set(clauses(pair.target)) for pair in pairs]
    parts = sorted(set().union(*standing))
    styled = {part for part, row in zip(parts, critic.judge(parts).styles, strict=True) if row.max() > _SURE}
    for row, pair in enumerate(pairs):
        style = min(sources.styles[row, styles.index(pair.style)], targets.styles[row, styles.index(pair.to)])
        if style < settings.style or standing[row] & styled:
            counts["dropped for style"] += 1
        elif not keeps_facts(*pair[:2]) or overlap(*pair[:2]) < settings.overlap:
            counts["dropped for meaning"] += 1
        elif targets.natural[row] < fluent and not by_people:
            counts["learnt backwards"] += 1
            kept.append(pair.reversed())
        else:
            counts["learnt both ways"] += 1
            kept += [pair, pair.reversed()]
    return kept, counts


def closest(pairs: Sequence[Pair], room: int) -> list[Pair]:
    """Where training has room for only some, those that change least: the freer half teaches it to invent."""
    if len(pairs) <= room:
        return list(pairs)
    ranked = sorted(pairs, key=lambda pair: (pair.source == pair.target, -_shared_words(pair)))
    return ranked[: max(room, len(pairs) // 2)]


def _shared_words(pair: Pair) -> float:
    words = Tokenizer(characters=True).words
    return SequenceMatcher(None, words(pair.source), words(pair.target), autojunk=False).ratio()
