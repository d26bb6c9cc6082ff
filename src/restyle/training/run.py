"""A whole run of `restyle train`."""

import math
import time
from importlib.metadata import version
from pathlib import Path

from restyle.api.model import load
from restyle.core.errors import RestyleError
from restyle.core.terminal import printable, tell
from restyle.corpora.settings import FilesData
from restyle.pipeline.planning import plan
from restyle.training.budget import Budget
from restyle.training.data import load_corpus, size_warnings
from restyle.training.destination import discard, publish, require_free, workspace
from restyle.training.recipe import Recipe


def train_model(
    data: FilesData,
    out: Path,
    *,
    variant: str = "edit",
    minutes: float = 8,
    force: bool = False,
    profile: str = "cpu",
    params: Path | None = None,
    started: float | None = None,
) -> list[str]:
    """Train `variant` on a user's texts, save it at `out`, and return the lines of a summary.

    The minutes count from `started`, on the clock of `time.monotonic`.
    """
    started = time.monotonic() if started is None else started
    if not 0 < minutes < math.inf:
        raise RestyleError(f"--minutes is {minutes:g}, and must be a number above 0.")
    recipe, source = Recipe(variant, profile, params), Path(data.path).expanduser()
    require_free(out, source, force=force)
    pairs = [Path(job.values["file"]).read_bytes() for job in plan(recipe.params, variant, 0) if "file" in job.values]
    corpus, typed_dev = load_corpus(data, minutes)

    # These take seconds to import, so a fault in the options or the file is reported first.
    importing = time.monotonic()
    from restyle.training.job import Job, train_variant
    from restyle.training.summary import confusion_warnings, summarise

    budget = Budget(started + 60 * minutes).less(_closing_seconds(minutes, time.monotonic() - importing))
    key = [version("restyle"), corpus, recipe.values, variant, data.seed, pairs]
    with workspace(out, key) as folder:
        job = Job(corpus, recipe, data.seed, folder)
        selector = job.classifier("selector", budget)
        warnings = size_warnings(corpus) + confusion_warnings(corpus, selector)
        for warning in warnings:
            tell(f"warning: {warning}")
        try:
            model = train_variant(job, variant, budget)
        except RestyleError:
            discard(folder)  # Resuming would only fail again.
            raise
        lines = summarise(corpus, typed_dev, load(model), selector, recipe.sections.yardsticks.smoothing)
        require_free(out, source, force=force)
        publish(model, out)

    pace = max(job.paces, key=lambda pace: pace.updates + pace.lost, default=None)
    if pace and pace.lost > 2 * pace.updates:
        share = 100 * pace.updates / (pace.updates + pace.lost)
        warnings.append(
            f"The time allowed {share:.0f}% of the training steps. More --minutes would give a better model."
        )
    closing = f"Saved {out} after {(time.monotonic() - started) / 60:.1f} minutes."
    return [printable(line) for line in (*lines, *(f"Warning: {warning}" for warning in warnings), closing)]


def _closing_seconds(minutes: float, import_seconds: float) -> float:
    """To hold back for the export and the summary. Imports show how fast the machine is."""
    return min(30 * minutes, 15 + 4 * import_seconds + minutes)
