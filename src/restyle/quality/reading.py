"""One pass of the reader over a text, which all four columns draw on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from restyle.quality.network import Floats, Network
from restyle.quality.text import word_spans

LAYERS = (4, 8, 10)
"""Early states tell most about register, middle ones about which words match, and late ones about faults."""
_COMMON, _RARE = 250, 2000
"""The reader's vocabulary is sorted by frequency. Its words start after the first number, and are rare this far on."""


class Reading(NamedTuple):
    text: str
    ids: list[int]
    register: Floats
    """[width]: the mean of the early states."""
    tokens: Floats
    """[tokens, width]: the late states."""
    spans: list[tuple[int, int]]
    middle: Floats
    """[words, width], of unit length."""
    late: Floats
    """[words, width]."""
    rarity: Floats
    """[words]: from 0.1 for `the` to 1 for a word that says much."""

    @property
    def words(self) -> list[str]:
        return [self.text[start:end].lower() for start, end in self.spans]


def read(network: Network, texts: Sequence[str]) -> list[Reading]:
    """Words beyond the network's last token are left out."""
    encodings = network.encode(texts)
    parts = zip(texts, encodings, network.states(encodings), strict=True)
    return [reading(text, encoding.ids, encoding.offsets, states) for text, encoding, states in parts]


def reading(text: str, ids: list[int], offsets: list[tuple[int, int]], states: Floats) -> Reading:
    starts, ends = np.array(offsets).T
    spans = [(start, end) for start, end in word_spans(text) if ((starts < end) & (ends > start)).any()]
    pieces = np.array([(starts < end) & (ends > start) for start, end in spans], np.float32).reshape(-1, len(ids))
    early, middle, late = states
    means = pieces / pieces.sum(axis=1, keepdims=True)
    middle = means @ middle
    rank = (pieces * ids).max(axis=1) - _COMMON
    rarity = (np.log(rank.clip(min=12)) / np.log(_RARE)).clip(max=1) ** 2
    middle /= np.linalg.norm(middle, axis=1, keepdims=True)
    return Reading(text, ids, early.mean(axis=0), late.copy(), spans, middle, means @ late, rarity)
