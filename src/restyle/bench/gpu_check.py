"""`make gpu-check`: every training loop and every model of the `paper` profile, briefly, on a GPU and on the CPU."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from restyle.api.model import Model, method_of, open_rewriter
from restyle.bench.stand_ins import stand_in_corpus, stand_in_models
from restyle.bench.training import Loop, Loops, Speed, grid_hours, step_runner, steps_per_second
from restyle.core.errors import RestyleError, exit_on_error
from restyle.core.params import overlay
from restyle.data.corpus import rewrite_examples
from restyle.nn.devices import (
    choose_device,
    describe_device,
    device_of,
    reseed,
    training_arithmetic,
    why_no_gpu,
)
from restyle.nn.settings import RuntimeSettings
from restyle.pipeline.profiles import params_of_profile

STEPS, SECONDS = 200, 9
"""A loop trains for this many steps, or for this long if that is sooner."""
_REPLAYED = 10
"""This many steps of each phase are then recorded as CUDA graphs and replayed, where the pipeline would do so."""
TOLERANCE = 0.05
"""A loss may differ from the CPU's by this share of itself, and this much more. A GPU computes less precisely."""
_SENTENCES, _LATENTS = 12_000, 1000
"""Each style has this many sentences, and this many are encoded for the classifiers of latents."""


class _DrawingOnTheCpu(TorchFunctionMode):
    """Makes every device add the same noise, although each has a generator of its own."""

    def __torch_function__(self, function: Callable[..., Any], _: Any, arguments: Any = (), options: Any = None) -> Any:
        options = options or {}
        if function in (torch.rand, torch.randn, torch.randint):
            return function(*arguments, **{**options, "device": "cpu"}).to(options.get("device"))
        if function in (torch.randn_like, torch.randint_like):
            like: Tensor = arguments[0]
            on_cpu = like.cpu().float() if like.is_floating_point() else like.cpu()
            return function(on_cpu, *arguments[1:], **options).to(like)
        return function(*arguments, **options)


@training_arithmetic()
def train_briefly(loop: Loop, steps: int, seconds: float) -> tuple[int, Speed]:
    """Train through the start of each phase. Return the steps that were taken, and the speed."""
    run, phases, taken, whole_run = step_runner(loop, cuda_graphs=False), loop.phases(), 0, 0.0
    for phase in phases:
        run(phase[:1])  # The first step is slow, and says nothing of the rest.
        count = max(1, min(steps // len(phases), int(seconds / len(phases) / run(phase[:1]))))
        whole_run += len(phase) * run(phase[:count])
        taken += len(phase[:count])
    return taken, Speed(loop.settings.steps, loop.settings.steps / whole_run, None)


@torch.no_grad()
def losses(loop: Loop) -> dict[str, float]:
    """Return every term on the first batch of each phase, without dropout."""
    device, found = device_of(loop.task.network.eval()), dict[str, float]()
    for phase in loop.phases():
        reseed(device, phase[0])
        with _DrawingOnTheCpu(), training_arithmetic():
            found |= {f"{name} at step {phase[0]}": loss.item() for name, loss in loop.task.losses(phase[0]).items()}
    return found


def disagreements(ours: Mapping[str, float], on_cpu: Mapping[str, float]) -> list[str]:
    """Name the losses that are not near the CPU's. One that is not finite is never near."""
    far = (name for name, wanted in on_cpu.items() if not abs(ours[name] - wanted) <= TOLERANCE * (1 + abs(wanted)))
    return [f"{name} is {ours[name]:.3f}, and {on_cpu[name]:.3f} on the CPU" for name in far]


def check(loops: Loops, steps: int = STEPS, seconds: float = SECONDS) -> Iterator[tuple[bool, str]]:
    """Yield whether each part passed, with a line about it. A part that fails does not stop the others."""
    variants = dict.fromkeys(name for names in loops.sections.grid.corpora.values() for name in names)
    builders, twins, speeds = loops.of_grid(), loops.on_cpu().of_grid(), dict[str, Speed]()

    def check_loop(name: str) -> tuple[bool, str]:
        loop, twin = builders[name](), twins[name]()
        taken, speed = train_briefly(loop, steps, seconds)
        pace = f"{taken} steps, {speed.eager:.1f} a second"
        if loops.replays(loop):
            speed = speed._replace(replayed=steps_per_second(loop, _REPLAYED, 1, cuda_graphs=True))
            pace += f", and {speed.replayed:.1f} with CUDA graphs"
        speeds[name] = speed
        twin.task.network.load_state_dict(loop.task.network.state_dict())
        ours, on_cpu = losses(loop), losses(twin)
        sums = f"losses {sum(ours.values()):.3f}, and {sum(on_cpu.values()):.3f} on the CPU"
        faults = disagreements(ours, on_cpu)
        return not faults, "; ".join([pace, *(faults or [sums])])

    def check_model(variant: str) -> tuple[bool, str]:
        folder, examples = loops.finish(variant), loops.corpus.dev_examples
        device = str(loops.device) if method_of(folder).on_gpu else "cpu"
        model, started = Model(open_rewriter(folder, device), guarded=False), time.perf_counter()
        rewrite_examples(examples, model.transfer)
        return True, f"{len(examples)} sentences on {device} in {time.perf_counter() - started:.1f} s"

    for kind, names, part in (("training", builders, check_loop), ("transfer", variants, check_model)):
        for name in names:
            try:
                passed, line = part(name)
            except (RuntimeError, RestyleError) as error:
                passed, line = False, " ".join(str(error).split())[:300]
            yield passed, f"{kind} {name}: {line}"
    if speeds.keys() == builders.keys():
        hours = grid_hours(loops, speeds)
        parts = ", ".join(f"{corpus} {value:.1f}" for corpus, value in hours.items())
        yield True, f"the grid, one job at a time: {sum(hours.values()):.1f} hours of training steps ({parts})"


def paper_loops(folder: Path, runtime: RuntimeSettings) -> Loops:
    corpus, values = stand_in_corpus(_SENTENCES), params_of_profile(Path(), "paper")
    changes = {"runtime": runtime.model_dump(exclude_unset=True), "latent": {"classifier": {"sentences": _LATENTS}}}
    return Loops(overlay(values, stand_in_models(corpus, folder), changes), corpus)


def main() -> None:
    started, runtime = time.monotonic(), RuntimeSettings(device="auto", deterministic=False, checkpoint_seconds=600)
    if (device := choose_device(runtime)).type != "cuda":
        raise RestyleError(f"This check needs a GPU. {why_no_gpu()}")
    print(describe_device(device), flush=True)
    with TemporaryDirectory() as scratch:
        results = []
        for passed, line in check(paper_loops(Path(scratch), runtime)):
            results.append(passed)
            print(f"{'ok' if passed else 'FAILED':<7}{line}", flush=True)
    print(f"{sum(results)} of {len(results)} passed, in {(time.monotonic() - started) / 60:.1f} minutes.")
    sys.exit(not all(results))


if __name__ == "__main__":
    with exit_on_error():
        main()
