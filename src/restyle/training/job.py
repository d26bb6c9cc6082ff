"""Running a variant's steps in this process, within a time limit."""

from functools import cached_property
from pathlib import Path

from restyle.core.storage import write_lines
from restyle.data.corpora.prepare import held_out
from restyle.data.corpus import Corpus
from restyle.methods.method import SELECTOR, Job
from restyle.methods.run import Run
from restyle.methods.time_limit import Budget
from restyle.nn.classifier import Classifier
from restyle.pipeline.planning import plan, values_of
from restyle.training.heuristics import RewriteHeuristics
from restyle.training.recipe import Recipe

_TEACHERS_SHARE = 0.45


class TrainingJob:
    """A user's training run. `folder` is laid out as a corpus's in the grid, and keeps the finished steps."""

    def __init__(self, corpus: Corpus, recipe: Recipe, seed: int, folder: Path) -> None:
        self.corpus, self.recipe, self.seed, self.folder = corpus, recipe, seed, folder
        if not (folder / "text").exists():
            write_lines(folder / "held-out.txt", sorted(held_out(corpus.dev_examples, corpus.info)))
            corpus.save(folder / "text")

    @cached_property
    def heuristics(self) -> RewriteHeuristics:
        return RewriteHeuristics(self.corpus)

    def run(self, job: Job, budget: Budget) -> Run:
        recipe = self.recipe
        run = Run(recipe.params, values_of(job, {"dir": self.folder}), budget, recipe.changes)
        run.tokens = self.corpus
        # The papers' methods keep their own rule of choice, and so does a user who sets an accuracy to reach.
        asked = recipe.changes.get("edit", {}).get("selection", {})
        if run.variant and recipe.method(run.variant) in ("edit", "search") and "accuracy" not in asked:
            run.is_acceptable = self.heuristics.passes
        if not run.is_done(job.step):
            run.perform(job.step)
        return run

    def selector(self, budget: Budget) -> Classifier:
        """Train the classifier that judges dev, in a small share of `budget`."""
        return self.run(Job(SELECTOR, {}), budget.share(SELECTOR.share)).classifier("selector")

    def train(self, variant: str, budget: Budget) -> Path:
        """Run the variant's steps, and give its model folder."""
        jobs = [job for job in plan(self.recipe.params, variant, self.seed) if not job.step.analyses]
        teachers = budget.share(_TEACHERS_SHARE)
        for place, job in enumerate(jobs[:-1]):
            teaches = any("{model}" in later.step.writes for later in jobs[place:-1])
            self.run(job, (teachers if teaches else budget).share(job.step.share))
        return self.run(jobs[-1], budget).model
