"""Running a variant's steps in this process, within a time limit."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from restyle.corpora.prepare import held_out
from restyle.nn.classifier import Classifier
from restyle.nn.loop import Session
from restyle.nn.selection import JointSelector
from restyle.nn.settings import TrainSettings
from restyle.pipeline.planning import plan, values_of
from restyle.steps import method
from restyle.steps.run import Run
from restyle.steps.shared import GUIDE, SELECTOR
from restyle.store.atomic import write_lines
from restyle.store.corpus import Corpus
from restyle.training.budget import Budget, Pace
from restyle.training.recipe import Recipe
from restyle.training.soundness import Soundness

_SMALLEST_RUN = 300
"""Updates that a network may have, however few epochs its text would take."""
_TEACHERS_SHARE = 0.45


@dataclass
class Job:
    """`folder` is laid out as a corpus's in the grid. A resumed run finds its finished steps there."""

    corpus: Corpus
    recipe: Recipe
    seed: int
    folder: Path
    paces: list[Pace] = field(default_factory=list)

    @cached_property
    def soundness(self) -> Soundness:
        return Soundness(self.corpus)

    def run(self, planned: method.Job, budget: Budget) -> "TimedRun":
        run = TimedRun(self, values_of(planned, {"dir": self.folder}), budget)
        if not all(run.path(path).exists() for path in planned.step.writes):
            resolve_name(planned.step.run)(run)
        return run

    def classifier(self, role: str, budget: Budget) -> Classifier:
        """The guide or the selector. Training it takes a small share of `budget`."""
        step = GUIDE if role == "guide" else SELECTOR
        return self.run(method.Job(step, {}), budget.share(step.share)).classifier(role)

    def session(self, label: str, budget: Budget, settings: TrainSettings, epochs: float) -> Session:
        """A run of the training loop that keeps within `budget`, and reads the text at most `epochs` times."""
        sentences = sum(map(len, self.corpus.train.values()))
        self.paces.append(Pace(budget, max(_SMALLEST_RUN, epochs * sentences / settings.batch_size)))
        session = Run(self.recipe.params, {"dir": self.folder}).session(Path(label), settings, epochs)
        return replace(session, skip=self.paces[-1])


class TimedRun(Run):
    def __init__(self, job: Job, values: dict[str, Any], budget: Budget) -> None:
        super().__init__(job.recipe.params, values)
        self.job, self.budget, self.changes, self.tokens = job, budget, job.recipe.changes, job.corpus
        if not (self.folder / "text").exists():
            write_lines(self.folder / "held-out.txt", sorted(held_out(job.corpus.dev_examples, job.corpus.info)))
            job.corpus.save(self.folder / "text")

    def session(self, output: Path, settings: TrainSettings, epochs: float, share: float = 1) -> Session:
        label = output.name.removesuffix(f"-s{self.seed}") + " auto-encoder" * (output.parent.name == "autoencoders")
        return self.job.session(label, self.budget.share(share), settings, epochs)

    def classifier(self, role: str) -> Classifier:
        """The papers' methods keep their own rule of choice, and so does a user who sets an accuracy to reach."""
        found, asked = super().classifier(role), self.changes.get("edit", {}).get("selection", {})
        ours = self.variant and self.job.recipe.method(self.variant) in ("edit", "search")
        if role == "selector" and ours and "accuracy" not in asked:
            return JointSelector(found, self.job.soundness.sound)
        return found

    def seconds_left(self) -> float:
        return self.budget.left()


def train_variant(job: Job, variant: str, budget: Budget) -> Path:
    """The variant's model folder, inside the job's."""
    jobs = [planned for planned in plan(job.recipe.params, variant, job.seed) if not planned.step.analyses]
    teachers = budget.share(_TEACHERS_SHARE)
    for place, planned in enumerate(jobs[:-1]):
        teaches = any("{model}" in later.step.writes for later in jobs[place:-1])
        job.run(planned, (teachers if teaches else budget).share(planned.step.share))
    return job.run(jobs[-1], budget).model
