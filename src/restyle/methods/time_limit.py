"""Sharing a time limit between the parts of a run."""

import math
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

_MIN_UPDATES, _GRACE_SECONDS = 100, 10
"""However little time is left, a network gets about this many updates, or as many as take so long."""
_MIN_UPDATES_BY_EPOCHS = 300
"""A network may have this many updates, however few its epochs would take."""
_MEAN_OVER_UPDATES = 50


@dataclass(frozen=True)
class Budget:
    """The time left until `deadline`."""

    deadline: float
    clock: Callable[[], float] = time.monotonic
    min_updates: int = _MIN_UPDATES
    paces: list["Pace"] = field(default_factory=list)
    """The training loops that ran within this budget, or within any share of it."""

    def left(self) -> float:
        return max(0.0, self.deadline - self.clock())

    def share(self, fraction: float) -> "Budget":
        """Return a part of the time that is left. What that part does not use passes to the later ones."""
        return replace(self, deadline=self.clock() + fraction * self.left())

    def pace(self, max_updates: float) -> "Pace":
        self.paces.append(Pace(self, max(_MIN_UPDATES_BY_EPOCHS, max_updates)))
        return self.paces[-1]


class Pace:
    """A choice of training steps to skip at random, so that a run ends in its budget, after at most `most` updates.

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
            self._seconds += (now - self._began - self._seconds) / min(self.updates - 1, _MEAN_OVER_UPDATES)
        wanted = min(1.0, self.most / steps)
        affordable = self.budget.left() / self._seconds / (steps - step) if self._seconds else 1.0
        fewest = min(self.budget.min_updates, _GRACE_SECONDS / self._seconds if self._seconds else math.inf)
        share, draw = min(wanted, max(fewest / steps, affordable)), random.Random(step).random()
        self.updates += draw < share
        self.lost += share <= draw < wanted
        self._began = now if draw < share else None
        return draw >= share
