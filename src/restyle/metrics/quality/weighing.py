"""Turning what the judges find in a rewrite into its four scores."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from restyle.core.params import Schema, parse
from restyle.core.storage import read_json

WEIGHINGS = Path(__file__).with_name("weighings.json")
SHIPPED = "all"
"""The weighing that was chosen with every rated set in view. Each of the others is named after the set left out."""


class JudgeFeatures(NamedTuple):
    """The first three are log-odds that the rewrite is good in that respect."""

    style: float
    meaning: float
    fluency: float
    overlap: float
    """From 0 to 1, how far the two texts have the same runs of letters."""
    toxicity: float
    """The chance that the output is toxic, where the target is `neutral`, and otherwise 0."""
    has_words: bool
    copied: bool
    swaps_a_number: bool = False


class Quality(NamedTuple):
    """A rewrite's scores run from 0 to 100. Without a target style, there is no `style` and no `overall`."""

    style: float | None
    meaning: float
    fluency: float
    overall: float | None


class Weighing(Schema):
    overlap: float
    """The log-odds that `meaning` loses where the texts share no letters."""
    toxicity: float
    """The share of `style` that an output loses for being surely toxic."""
    sharpness: float = 1
    """It multiplies the log-odds of meaning. The judge was taught to give a small fault half marks."""
    swapped_number: float = 1
    """The share of `meaning` that is left where one number has become another."""
    shifts: list[float] = Field(default_factory=lambda: [0.0] * 3)
    """These are added to the log-odds of style, meaning and fluency."""

    def weigh(self, seen: JudgeFeatures, *, targeted: bool = True) -> Quality:
        kept = self.sharpness * seen.meaning - self.overlap * (1 - seen.overlap)
        odds = np.array([seen.style, kept, seen.fluency]) + self.shifts
        style, meaning, fluency = (seen.has_words * chance(each) for each in odds)
        style *= 1 - self.toxicity * seen.toxicity
        meaning *= self.swapped_number if seen.swaps_a_number else 1
        meaning = max(meaning, seen.has_words and seen.copied)
        if not targeted:
            return Quality(None, 100 * meaning, 100 * fluency, None)
        return Quality(100 * style, 100 * meaning, 100 * fluency, 100 * style * meaning * fluency)


def chance(log_odds: float) -> float:
    return float(0.5 + 0.5 * np.tanh(log_odds / 2))


def stored_weighing(name: str = SHIPPED) -> Weighing:
    return parse(Weighing, read_json(WEIGHINGS)[name], str(WEIGHINGS))
