"""How the tuned judge reads a source beside its rewrite, and what it answers. Its training reads them the same way."""

from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

from restyle.metrics.quality.spelling import is_tokenized, plain, typed
from restyle.metrics.quality.styles import REGISTERS

LAYERS = 10
"""The encoder's last two layers are left off. They serve its own task, and tell less of style and fluency."""


class Answers(NamedTuple):
    """The judge's log-odds. The first five are that the rewrite has that style throughout."""

    positive: float
    negative: float
    formal: float
    informal: float
    neutral: float
    fluency: float
    meaning: float
    """The rewrite says what the source says, with the same opinion."""
    facts: float
    """It says the same, except that the opinion may have changed."""


MARKS = 7
"""A token is a special one, or in either text it is in the same place in the other, elsewhere in it, or missing."""
_OF_BOTH = np.isin(Answers._fields, ("meaning", "facts"))


def spelt(source: str, output: str, to: str | None) -> tuple[str, str]:
    """Spell both texts for the judge. Case counts only towards formality, and not in a corpus's tokens."""
    first, second = (
        typed(text) if to in REGISTERS and not is_tokenized(text) else plain(text) for text in (source, output)
    )
    return first, second


def marks(pair: Encoding) -> NDArray[np.int64]:
    """Mark each token by its text and by what the other text has of it. The judge adds a vector for each mark."""
    places = [[place for place, text in enumerate(pair.sequence_ids) if text == side] for side in (0, 1)]
    tokens = pair.tokens
    words = [[tokens[place].lower() for place in own] for own in places]
    blocks = SequenceMatcher(None, words[0], words[1], autojunk=False).get_matching_blocks()
    found = np.zeros(len(tokens), dtype=np.int64)
    for side in (0, 1):
        kept = {block[side] + step for block in blocks for step in range(block.size)}
        for index, (place, word) in enumerate(zip(places[side], words[side], strict=True)):
            found[place] = 3 * side + (1 if index in kept else 2 if word in words[1 - side] else 3)
    return found


def pooling(marked: NDArray[np.int64]) -> NDArray[np.float32]:
    """Return, as [tokens, 3], the weights that take the first token, the source's mean and the rewrite's mean."""
    members = np.column_stack([np.arange(len(marked)) == 0, (marked > 0) & (marked <= 3), marked > 3])
    return np.asarray(members / members.sum(axis=0).clip(min=1), dtype=np.float32)


def in_view(marked: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Return, as [tokens, answers], where a fault can lie: in the rewrite, and for its meaning also in the source."""
    return np.asarray((marked > 3)[:, None] | ((marked > 0)[:, None] & _OF_BOTH))
