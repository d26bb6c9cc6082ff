"""Linear heads on the reader's states. `restyle.quality.fitting` makes those that ship."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from restyle.quality.network import Floats

FILE = Path(__file__).with_name("heads.npz")
_RIDGE = 30


class Heads(NamedTuple):
    """Each is its weights, and then its bias."""

    fault: Floats
    """From a token: the log-odds that the sentence is broken there."""
    opinion: Floats
    """From a word: the log-odds that a person would change it to reverse the sentiment."""
    polarity: Floats
    """From such a word: the log-odds that it is on the positive side."""
    formality: Floats
    """From a text's register: about -1 for informal and 1 for formal."""


@cache
def heads() -> Heads:
    with np.load(FILE) as arrays:
        return Heads(**arrays)


def apply(head: Floats, states: Floats) -> NDArray[Any]:
    return np.asarray(states @ head[:-1] + head[-1])


def sigmoid(logits: ArrayLike) -> NDArray[Any]:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits) / 2))


def fit_ridge(states: Floats, inside: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.float64]]:
    """A head that gives 1 inside a class and -1 outside, and what it would give each example if fitted without it.

    The two sides weigh the same, however many examples each has.
    """
    wanted = np.where(inside, 1.0, -1.0)
    weights = len(inside) / (2 * np.where(inside, inside.sum(), (~inside).sum()))
    design = np.column_stack([states, np.ones(len(states))])
    penalty = np.diag([*[_RIDGE] * states.shape[1], 0])
    solver = np.linalg.solve(design.T @ (design * weights[:, None]) + penalty, design.T * weights)
    head, leverage = solver @ wanted, np.einsum("ij,ji->i", design, solver)
    return head.astype(np.float32), wanted - (wanted - design @ head) / (1 - leverage)
