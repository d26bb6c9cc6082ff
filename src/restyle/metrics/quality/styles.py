"""The styles that the judge knows, and a classifier for any other, which is fitted to a user's examples."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from restyle.core.errors import RestyleError
from restyle.metrics.quality.network import Floats, OnnxEncoder
from restyle.metrics.quality.spelling import typed

SENTIMENTS = ("positive", "negative")
REGISTERS = ("formal", "informal")
NEUTRAL = "neutral"
"""A neutral text is one that is not toxic or rude."""
STYLES = (*SENTIMENTS, *REGISTERS, NEUTRAL)

EARLY_LAYERS = 4
"""The states after this many layers tell most about a manner of writing."""
_MOST_EXAMPLES = 400
"""At most this many are taken from each side of a user's style."""
_RIDGE = 30
_SOURCE_SHARE = 0.3
"""A classifier leans one way on some topics. Taking a part of its opinion of the source away corrects for that."""


class LearntStyle(NamedTuple):
    head: Floats
    """Its weights, and then its bias. It gives about 1 in the style and -1 outside it."""
    accuracy: float
    """The percentage that is right when each example is left out in turn, with the two sides weighing the same."""

    def measure(self, reader: OnnxEncoder, texts: Sequence[str]) -> Floats:
        """Return [texts, 1]. A user's style may lie in case or punctuation, so the texts are read as typed."""
        return np.asarray(_manners(reader, list(map(typed, texts))) @ self.head[:-1, None] + self.head[-1])


def learnt_log_odds(source: float, output: float) -> float:
    """Turn what a learnt style measures of the two texts into the log-odds that the output has it."""
    return 3 * (output - _SOURCE_SHARE * source - 0.1)


def learn_style(reader: OnnxEncoder, examples: Mapping[str, Sequence[str]], style: str) -> LearntStyle:
    """Tell `style` from the other styles of `examples`."""
    inside = {typed(text) for text in examples[style]}
    outside = {typed(text) for name, texts in examples.items() if name != style for text in texts}
    sides = [sorted(side) for side in (inside - outside, outside - inside)]
    if min(map(len, sides)) < 2:
        raise RestyleError(f"The examples need several texts of the style '{style}', and several others that are not.")
    ours, theirs = (random.Random(0).sample(side, min(len(side), _MOST_EXAMPLES)) for side in sides)
    wanted = np.arange(len(ours) + len(theirs)) < len(ours)
    head, left_out = fit_ridge(_manners(reader, ours + theirs), wanted)
    return LearntStyle(head, float(50 * ((left_out[wanted] > 0).mean() + (left_out[~wanted] < 0).mean())))


def _manners(reader: OnnxEncoder, texts: Sequence[str]) -> Floats:
    return np.stack([states.mean(axis=0) for states in reader.states(reader.encode(texts))])


def fit_ridge(states: Floats, inside: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.float64]]:
    """Fit a head that gives 1 inside a class and -1 outside. Return each example's leave-one-out value too.

    The two sides weigh the same, however many examples each has.
    """
    wanted = np.where(inside, 1.0, -1.0)
    weights = len(inside) / (2 * np.where(inside, inside.sum(), (~inside).sum()))
    design = np.column_stack([states, np.ones(len(states))])
    penalty = np.diag([*[_RIDGE] * states.shape[1], 0])
    solver = np.linalg.solve(design.T @ (design * weights[:, None]) + penalty, design.T * weights)
    head, leverage = solver @ wanted, np.einsum("ij,ji->i", design, solver)
    return head.astype(np.float32), wanted - (wanted - design @ head) / (1 - leverage)
