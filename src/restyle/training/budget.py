"""Sharing a time limit between the parts of a run."""

import math
import random
import time
from collections.abc import Callable

_FEWEST_UPDATES, _GRACE_SECONDS = 100, 10
"""However little time is left, a network gets about this many, or as many as take so long."""
_REMEMBERED = 50


class Budget:
    """The time left until `deadline`."""

    def __init__(self, deadline: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.deadline, self.clock = deadline, clock

    def left(self) -> float:
        return max(0.0, self.deadline - self.clock())

    def share(self, fraction: float) -> "Budget":
        """A part of the time that is left. What that part does not use passes to the later ones."""
        return Budget(self.clock() + fraction * self.left(), self.clock)

    def less(self, seconds: float) -> "Budget":
        return Budget(self.deadline - seconds, self.clock)


class Pace:
    """Passes over training steps at random, so that a run ends within its budget, after at most `most` updates.

    Warm-up, phases and the fall of the learning rate all go by the step's number, so they shrink together. A fixed
    stride would not do: where styles take turns, it could leave one out.
    """

    def __init__(self, budget: Budget, most: float = math.inf) -> None:
        self.budget, self.most = budget, most
        self.updates, self.lost = 0, 0
        """Steps that ran, and steps that would have run with more time."""
        self._seconds = 0.0
        """A running mean of what an update takes."""
        self._began: float | None = None

    @property
    def wanted_seconds(self) -> float:
        """What the run would have taken with no limit on its time."""
        return self._seconds * (self.updates + self.lost)

    def __call__(self, step: int, steps: int) -> bool:
        now = self.budget.clock()
        if self._began is not None and self.updates > 1:  # The first update is slow, and says nothing of the rest.
            self._seconds += (now - self._began - self._seconds) / min(self.updates - 1, _REMEMBERED)
        wanted = min(1.0, self.most / steps)
        affordable = self.budget.left() / self._seconds / (steps - step) if self._seconds else 1.0
        fewest = min(_FEWEST_UPDATES, _GRACE_SECONDS / self._seconds) if self._seconds else _FEWEST_UPDATES
        share, draw = min(wanted, max(fewest / steps, affordable)), random.Random(step).random()
        self.updates += draw < share
        self.lost += share <= draw < wanted
        self._began = now if draw < share else None
        return draw >= share
