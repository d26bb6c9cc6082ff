"""Telling someone who waits for the grid how far it is."""

import time
from collections.abc import Callable, Mapping
from threading import Thread

from restyle.core.terminal import tell
from restyle.pipeline.plan import Step

_EVERY_SECONDS = 30
_TRAINING = 3
"""A stage that trains a network counts as so many of the others."""
_ENOUGH_TO_GUESS = 0.15


def progress(steps: Mapping[str, Step], is_done: Callable[[str], bool], seconds: float) -> str:
    """One line, for the stages of this run. The time left is at the pace so far."""
    weights = {stage: _TRAINING if step.needs.gpu == "whole" else 1 for stage, step in steps.items()}
    done = [weight for stage, weight in weights.items() if is_done(stage)]
    line = f"{len(done)} of {len(steps)} stages are done, after {seconds / 60:.1f} minutes."
    share = sum(done) / max(1, sum(weights.values()))
    if share < _ENOUGH_TO_GUESS:
        return line
    return f"{line} Time left: roughly {max(1, round(seconds * (1 - share) / share / 60))} min."


def keep_telling(steps: Mapping[str, Step], is_done: Callable[[str], bool]) -> None:
    """Until the process ends."""

    def run(start: float) -> None:
        while True:
            time.sleep(_EVERY_SECONDS)
            tell(progress(steps, is_done, time.monotonic() - start))

    Thread(target=run, args=[time.monotonic()], daemon=True).start()
