"""Training steps a second, and the hours that they add up to for a grid."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import pairwise, permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch
from torch.profiler import profile

from restyle.bench.tables import escaped_table
from restyle.core.errors import RestyleError
from restyle.core.params import Params, overlay
from restyle.core.storage import write_lines
from restyle.core.terminal import tell
from restyle.core.upgrading import read_params
from restyle.data.corpus import Corpus, Pair, save_pairs
from restyle.methods.method import GUIDE, SELECTOR, TEACH, Job, Step
from restyle.methods.run import Run
from restyle.methods.time_limit import Budget
from restyle.nn.devices import CPU, choose_device, device_of, reseed, training_arithmetic
from restyle.nn.loop import Replayable, Task, updater
from restyle.nn.settings import TrainSettings
from restyle.pipeline.planning import plan, values_of
from restyle.pipeline.profiles import params_of_profile
from restyle.pipeline.schema import validate

_JUDGES = [
    Step("", f"restyle.pipeline.classifier_steps:{part}", writes=[f"{{dir}}/judges/{part}"], loop=f"judge {name}")
    for part, name in (("textcnn", "TextCNN"), ("gru", "GRU"))
]


class Loop(NamedTuple):
    task: Task
    settings: TrainSettings
    changes: tuple[int, ...] = ()
    """The steps at which other losses come into use."""

    def phases(self) -> list[range]:
        """Return the runs of steps that cost alike."""
        return [range(*ends) for ends in pairwise(sorted({0, *self.changes, self.settings.steps}))]


Builders = dict[str, Callable[[], Loop]]
_KEEP_ALL_DATA = {
    "edit": {"lessons": {"agreement": 0.0}},
    "latent": {"retrieval": {"pairs": {"threshold": -1.0}}},
    "seq2seq": {"pairs": {"style": 0.0, "fluency": 0.0, "overlap": 0.0}},
}
"""A loop is caught by running its real steps with no time to spare. What those make is too poor to pass any filter."""


class Loops:
    """The training loops at the sizes of params.yaml's `values`, on the text of `corpus`."""

    def __init__(self, values: Any, corpus: Corpus) -> None:
        self._values = overlay(values, _KEEP_ALL_DATA)
        self.params, self.sections, self.corpus = Params(self._values), validate(values), corpus
        self.device = choose_device(self.sections.runtime)
        self.gpu = torch.cuda.get_device_name() if self.device.type == "cuda" else None
        self._scratch = TemporaryDirectory()
        corpus.save(Path(self._scratch.name, "text"))
        write_lines(Path(self._scratch.name, "held-out.txt"), [])

    @classmethod
    def open(cls, text: Path, profile: str | None) -> "Loops":
        """Take the settings of the working folder's pipeline, with a profile's values where one is named."""
        if not (text / "corpus.json").is_file():
            raise RestyleError(
                f"{text} is not a prepared corpus. Build the pipeline, and name data/PROFILE/CORPUS/text."
            )
        return cls(params_of_profile(Path(), profile) if profile else read_params(), Corpus.load(text))

    def of_corpus(self) -> Builders:
        """Return the loops that run once for each corpus."""
        return {str(step.loop): partial(self._catch, [Job(step, {})]) for step in (GUIDE, SELECTOR, *_JUDGES)}

    def of_variant(self, variant: str) -> Builders:
        """Return the loops that a variant needs for each seed. A loop that two variants share has one name."""
        jobs = [job for job in plan(self.params, variant, 0) if not job.step.analyses]
        return {
            job.step.loop.format(**job.values): partial(self._catch, jobs[: place + 1])
            for place, job in enumerate(jobs)
            if job.step.loop and job.values
        }

    def of_grid(self) -> Builders:
        variants = (variant for some in self.sections.grid.corpora.values() for variant in some)
        return self.of_corpus() | {name: build for each in variants for name, build in self.of_variant(each).items()}

    def on_cpu(self) -> "Loops":
        """Return the same loops on the CPU. They share the files that earlier steps make."""
        twin = copy(self)
        twin.params, twin.device = Params(overlay(self._values, {"runtime": {"device": "cpu"}})), CPU
        return twin

    def replays(self, loop: Loop) -> bool:
        """Return whether the pipeline would run this loop's steps as CUDA graphs."""
        return self.device.type == "cuda" and self.sections.runtime.cuda_graphs and isinstance(loop.task, Replayable)

    def finish(self, variant: str) -> Path:
        """Return the folder of a variant's model, which is all but untrained."""
        self._run([job for job in plan(self.params, variant, 0) if not job.step.analyses], again=False)
        return Path(self._scratch.name, "models", f"{variant}-s0")

    def _catch(self, jobs: list[Job]) -> Loop:
        return self._run(jobs, again=True)[-1]

    def _run(self, jobs: list[Job], *, again: bool) -> list[Loop]:
        """Run the jobs that are not done, and with `again` the last one in any case. Return their loops."""
        caught = list[Loop]()
        for job in jobs:
            run = Run(
                self.params, values_of(job, {"dir": self._scratch.name}), Budget(0, min_updates=0), _KEEP_ALL_DATA
            )
            run.tokens = self.corpus
            run.watch = lambda settings, task: caught.append(Loop(task, settings, getattr(task, "changes", ())))
            if job.step is TEACH:  # A teacher that was hardly trained may change no sentence.
                lines = self.corpus.train
                sides = (
                    (*texts, *styles)
                    for styles in permutations(lines, 2)
                    for texts in zip(*map(lines.__getitem__, styles), strict=False)
                )
                save_pairs(map(Pair._make, sides), run.path(TEACH.writes[0]))
            elif (again and job is jobs[-1]) or not run.is_done(job.step):
                run.perform(job.step)
        return caught


_WARM_UPS = 2
"""A CUDA graph is recorded when its shapes come for the second time."""
_OPERATORS = 8


class Speed(NamedTuple):
    """The speed of one loop, over all its phases. Evaluations on dev are left out."""

    steps: int
    eager: float
    """Steps a second without CUDA graphs."""
    replayed: float | None
    """Steps a second with CUDA graphs, where `runtime.cuda_graphs` is on and they apply."""

    @property
    def hours(self) -> float:
        return self.steps / (self.replayed or self.eager) / 3600


def step_runner(loop: Loop, *, cuda_graphs: bool) -> Callable[[Sequence[int]], float]:
    """Return a function that takes the given steps, and returns the seconds of one."""
    device = device_of(loop.task.network.train())
    optimizer = torch.optim.Adam(loop.task.network.parameters(), fused=True)
    advance = updater(loop.task, optimizer, loop.settings, cuda_graphs=cuda_graphs)

    def run(steps: Sequence[int]) -> float:
        started = time.perf_counter()
        for step in steps:
            reseed(device, step)
            advance(step)
        if device.type == "cuda":
            torch.cuda.synchronize()
        return (time.perf_counter() - started) / len(steps)

    return run


@training_arithmetic()
def steps_per_second(loop: Loop, steps: int, rounds: int, *, cuda_graphs: bool) -> float:
    """Time the first `steps` of each phase. Return the median of `rounds`, with phases weighted by length."""
    run, seconds = step_runner(loop, cuda_graphs=cuda_graphs), 0.0
    for phase in loop.phases():
        times = [run(phase[:steps]) for _ in range((_WARM_UPS if cuda_graphs else 1) + rounds)]
        seconds += len(phase) * statistics.median(times[-rounds:])
    return loop.settings.steps / seconds


@training_arithmetic()
def costliest_operators(loop: Loop, steps: int) -> dict[str, float]:
    """Return the % of the device's time that each operator takes, in the last phase."""
    run, kind = step_runner(loop, cuda_graphs=False), "cpu" if device_of(loop.task.network).type == "cpu" else "device"
    with profile() as recorded:
        run(loop.phases()[-1][:steps])
    operators = (event for event in recorded.key_averages() if event.key.startswith("aten::"))
    times = {event.key.removeprefix("aten::"): getattr(event, f"self_{kind}_time_total") for event in operators}
    total = sum(times.values())
    return {name: 100 * times[name] / total for name in sorted(times, key=lambda name: -times[name])[:_OPERATORS]}


def grid_hours(loops: Loops, speeds: Mapping[str, Speed]) -> dict[str, float]:
    """Project the hours for each corpus of the grid, if its steps cost what the measured ones did."""
    grid, shared = loops.sections.grid, sum(speeds[name].hours for name in loops.of_corpus())
    needs = {
        corpus: {name for variant in variants for name in loops.of_variant(variant)}
        for corpus, variants in grid.corpora.items()
    }
    return {
        corpus: shared + len(grid.seeds) * sum(speeds[name].hours for name in names) for corpus, names in needs.items()
    }


def measure_training(loops: Loops, steps: int, rounds: int) -> dict[str, Any]:
    """Time every loop that the grid needs, and profile the one with the slowest step."""
    builders, speeds = loops.of_grid(), {}
    for name, build in builders.items():
        loop = build()
        speeds[name] = speed = Speed(
            loop.settings.steps,
            steps_per_second(loop, steps, rounds, cuda_graphs=False),
            steps_per_second(loop, steps, rounds, cuda_graphs=True) if loops.replays(loop) else None,
        )
        tell(f"{name}: {speed.replayed or speed.eager:.1f} steps a second")
    slowest = max(speeds, key=lambda name: speeds[name].hours / speeds[name].steps)
    return {
        "profile": loops.sections.profile,
        "text": loops.corpus.info.training_text,
        "seeds": len(loops.sections.grid.seeds),
        "loops": [{"loop": name, **speed._asdict(), "hours": speed.hours} for name, speed in speeds.items()],
        "grid_hours": grid_hours(loops, speeds),
        "slowest": {"loop": slowest, "operators": costliest_operators(builders[slowest](), min(steps, 5))},
    }


def format_training(report: Mapping[str, Any]) -> str:
    """Write the report as Markdown."""
    columns = {"Loop": "{loop}", "Steps": "{steps:,}", "Steps/s": "{eager:.1f}", "Hours": "{hours:.2f}"}
    rows = [[cell.format(**row) for cell in columns.values()] for row in report["loops"]]
    for cells, row in zip(rows, report["loops"], strict=True):
        cells[2] += f" ({row['replayed']:.1f} with CUDA graphs)" if row["replayed"] else ""
    hours, slowest = report["grid_hours"], report["slowest"]
    parts = ", ".join(f"{corpus} {value:.1f}" for corpus, value in hours.items())
    operators = ", ".join(f"{name} {share:.0f}%" for name, share in slowest["operators"].items())
    return (
        f"{escaped_table(list(columns), rows)}\n\n"
        f"The {report['profile']} grid, one job at a time: {sum(hours.values()):.1f} hours of steps ({parts}).\n\n"
        f"Slowest step: {slowest['loop']}. Its time goes to {operators}."
    )
