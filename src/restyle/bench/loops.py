"""Every training loop of a grid, ready to take steps.

Each is caught by running the real step with no time to spare: one update, and as little data as the step allows.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.core.schema import overlay, read_yaml
from restyle.nn.devices import choose_device
from restyle.nn.loop import Session, Task
from restyle.nn.settings import TrainSettings
from restyle.pipeline.planning import plan, values_of
from restyle.pipeline.profiles import read_profile
from restyle.pipeline.schema import validate
from restyle.steps.method import Job, Step
from restyle.steps.run import Run
from restyle.steps.shared import GUIDE, SELECTOR
from restyle.store.atomic import write_lines
from restyle.store.corpus import Corpus

_JUDGES = [
    Step("", f"restyle.metrics.training:{part}", writes=[f"{{dir}}/judges/{part}"], loop=f"judge {name}")
    for part, name in (("textcnn", "TextCNN"), ("gru", "GRU"))
]


class Loop(NamedTuple):
    task: Task
    settings: TrainSettings
    changes: tuple[int, ...] = ()
    """The steps at which other losses come into use."""

    def phases(self) -> list[range]:
        """Runs of steps that cost alike."""
        return [range(*ends) for ends in pairwise(sorted({0, *self.changes, self.settings.steps}))]


Builders = dict[str, Callable[[], Loop]]


class _Rehearsal(Run):
    rehearsal, loop = True, None

    def session(self, output: Path, settings: TrainSettings, epochs: float, share: float = 1) -> Session:
        def catch(task: Task) -> None:
            self.loop = Loop(task, settings, getattr(task, "changes", ()))

        return replace(super().session(output, settings, epochs), checkpoint=None, skip=lambda *_: True, watch=catch)

    def seconds_left(self) -> float:
        return 0


class Loops:
    """At the sizes of params.yaml's `values`, on the text of `corpus`."""

    def __init__(self, values: Any, corpus: Corpus) -> None:
        self.params, self.sections, self.corpus = Params(values), validate(values), corpus
        self.device = choose_device(self.sections.runtime)
        self.gpu = torch.cuda.get_device_name() if self.device.type == "cuda" else None
        self._scratch = TemporaryDirectory()
        corpus.save(Path(self._scratch.name, "text"))
        write_lines(Path(self._scratch.name, "held-out.txt"), [])

    @classmethod
    def open(cls, text: Path, profile: str | None) -> "Loops":
        """In the pipeline of the working folder, with a profile's values where one is named."""
        if not (text / "corpus.json").is_file():
            raise RestyleError(
                f"{text} is not a prepared corpus. Build the pipeline, and name data/PROFILE/CORPUS/text."
            )
        changes = {**read_profile(Path(), profile), "profile": profile} if profile else {}
        return cls(overlay(read_yaml(Path("params.yaml")), changes), Corpus.load(text))

    def of_corpus(self) -> Builders:
        """Those that run once for each corpus."""
        return {str(step.loop): partial(self._catch, [Job(step, {})]) for step in (GUIDE, SELECTOR, *_JUDGES)}

    def of_variant(self, variant: str) -> Builders:
        """Those that a variant needs for each seed. Two variants that share a loop give it the same name."""
        jobs = [job for job in plan(self.params, variant, 0) if not job.step.analyses]
        return {
            job.step.loop.format(**job.values): partial(self._catch, jobs[: place + 1])
            for place, job in enumerate(jobs)
            if job.step.loop and job.values
        }

    def _catch(self, jobs: list[Job]) -> Loop:
        for job in jobs:
            run = _Rehearsal(self.params, values_of(job, {"dir": self._scratch.name}))
            run.tokens = self.corpus
            if job is jobs[-1] or not all(run.path(path).exists() for path in job.step.writes):
                resolve_name(job.step.run)(run)
        assert run.loop
        return run.loop
