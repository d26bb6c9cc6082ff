"""Choosing which of a model's rewrites to learn from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from restyle.methods.seq2seq.engines import Critic
from restyle.methods.seq2seq.settings import PairSettings
from restyle.methods.seq2seq.text import keeps_facts, overlap
from restyle.store.pairs import Pair


def filter_pairs(
    pairs: Sequence[Pair], critic: Critic, styles: list[str], settings: PairSettings
) -> tuple[list[Pair], Counter[str]]:
    """The pairs to learn from, and what became of the rewrites.

    Each good one is learnt backwards, so that the target is a real sentence. A fluent one is also learnt forwards.
    """
    sources, targets = (critic.judge([pair[side] for pair in pairs]) for side in (0, 1))
    kept, counts, fluent = [], Counter[str](), np.quantile(sources.natural, settings.fluency) if pairs else 0
    for row, pair in enumerate(pairs):
        style = min(sources.styles[row, styles.index(pair.style)], targets.styles[row, styles.index(pair.to)])
        if style < settings.style:
            counts["dropped for style"] += 1
        elif not keeps_facts(*pair[:2]) or overlap(*pair[:2]) < settings.overlap:
            counts["dropped for meaning"] += 1
        elif targets.natural[row] < fluent:
            counts["learnt backwards"] += 1
            kept.append(pair.reversed())
        else:
            counts["learnt both ways"] += 1
            kept += [pair, pair.reversed()]
    return kept, counts
