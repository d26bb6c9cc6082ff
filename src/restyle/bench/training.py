"""Training steps a second, and the hours that they add up to for a grid."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch.profiler import profile

from restyle.bench.loops import Loop, Loops
from restyle.bench.tables import markdown_table
from restyle.core.terminal import tell
from restyle.nn.devices import device_of, flushing_denormals, reseed
from restyle.nn.loop import Replayable, updater

_WARM_UPS = 2
"""A CUDA graph is recorded when its shapes come for the second time."""
_OPERATORS = 8


class Speed(NamedTuple):
    """Of one loop, over all its phases. Evaluations on dev are left out."""

    steps: int
    eager: float
    """Steps a second without CUDA graphs."""
    replayed: float | None
    """And with them, where `runtime.cuda_graphs` is on and they apply."""

    @property
    def hours(self) -> float:
        return self.steps / (self.replayed or self.eager) / 3600


def _runner(loop: Loop, *, cuda_graphs: bool) -> Callable[[Sequence[int]], float]:
    """A function that takes the given steps, and returns the seconds of one."""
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


@flushing_denormals()
def steps_per_second(loop: Loop, steps: int, rounds: int, *, cuda_graphs: bool) -> float:
    """The median of `rounds` of the first `steps` of each phase, with the phases weighted by their lengths."""
    run, seconds = _runner(loop, cuda_graphs=cuda_graphs), 0.0
    for phase in loop.phases():
        times = [run(phase[:steps]) for _ in range((_WARM_UPS if cuda_graphs else 1) + rounds)]
        seconds += len(phase) * statistics.median(times[-rounds:])
    return loop.settings.steps / seconds


@flushing_denormals()
def costliest_operators(loop: Loop, steps: int) -> dict[str, float]:
    """The % of the device's time that each takes, in the last phase."""
    run, kind = _runner(loop, cuda_graphs=False), "cpu" if device_of(loop.task.network).type == "cpu" else "device"
    with profile() as recorded:
        run(loop.phases()[-1][:steps])
    operators = (event for event in recorded.key_averages() if event.key.startswith("aten::"))
    times = {event.key.removeprefix("aten::"): getattr(event, f"self_{kind}_time_total") for event in operators}
    total = sum(times.values())
    return {name: 100 * times[name] / total for name in sorted(times, key=lambda name: -times[name])[:_OPERATORS]}


def grid_hours(loops: Loops, speeds: Mapping[str, Speed]) -> dict[str, float]:
    """For each corpus of the grid, if its steps cost what the measured ones did."""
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
    builders, speeds = loops.of_corpus(), {}
    for variants in loops.sections.grid.corpora.values():
        for variant in variants:
            builders |= loops.of_variant(variant)
    for name, build in builders.items():
        loop = build()
        replays = (
            loops.device.type == "cuda" and loops.sections.runtime.cuda_graphs and isinstance(loop.task, Replayable)
        )
        speeds[name] = speed = Speed(
            loop.settings.steps,
            steps_per_second(loop, steps, rounds, cuda_graphs=False),
            steps_per_second(loop, steps, rounds, cuda_graphs=True) if replays else None,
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
    """As Markdown."""
    columns = {"Loop": "{loop}", "Steps": "{steps:,}", "Steps/s": "{eager:.1f}", "Hours": "{hours:.2f}"}
    rows = [[cell.format(**row) for cell in columns.values()] for row in report["loops"]]
    for cells, row in zip(rows, report["loops"], strict=True):
        cells[2] += f" ({row['replayed']:.1f} with CUDA graphs)" if row["replayed"] else ""
    hours, slowest = report["grid_hours"], report["slowest"]
    parts = ", ".join(f"{corpus} {value:.1f}" for corpus, value in hours.items())
    operators = ", ".join(f"{name} {share:.0f}%" for name, share in slowest["operators"].items())
    return (
        f"{markdown_table(list(columns), rows)}\n\n"
        f"The {report['profile']} grid, one job at a time: {sum(hours.values()):.1f} hours of steps ({parts}).\n\n"
        f"Slowest step: {slowest['loop']}. Its time goes to {operators}."
    )
