"""DVC's graph as Snakemake needs it: the order of the stages, what each asks of a machine, and how far a run is."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from graphlib import TopologicalSorter
from pathlib import Path
from threading import Thread
from typing import Any, Literal

from pydantic import PositiveFloat, PositiveInt

from restyle.core.errors import RestyleError
from restyle.core.params import Schema, parse, read_yaml
from restyle.core.terminal import tell
from restyle.methods import method_named
from restyle.pipeline.graph import FIRST_STAGE, check_project
from restyle.pipeline.schema import PipelineSettings

_WORKER_MB = 700
"""Each further core holds a search teacher of its own."""


class SnakemakeOptions(Schema):
    """The options that Snakemake's --config can set."""

    variant: str | None = None
    """Build only these variants' models and outputs. Names are separated by commas."""
    memory_scale: PositiveFloat = 1
    cluster: bool = False
    gpus: bool = True
    """On a cluster, whether to ask for any."""
    gpu_partition: str | None = None
    shared_gres: str | None = None
    """What a small job asks a cluster for, in place of a whole GPU."""


class Needs(Schema):
    """A stage's `meta` in dvc.yaml."""

    threads: PositiveInt = 1
    mem_mb: PositiveInt = 1500
    gpu: Literal["none", "shared", "whole"] = "none"
    downloads: bool = False

    def memory(self, threads: int, scale: float) -> int:
        return round(scale * (self.mem_mb + _WORKER_MB * (threads - 1)))


class ScheduledStage(Schema):
    after: list[str]
    needs: Needs
    priority: int
    """The length of the longest chain of stages that waits for this one."""


class Schedule(Schema):
    steps: dict[str, ScheduledStage]
    """Each stage comes after those that it waits for."""
    targets: list[str]
    needs_gpu: bool = False
    """Whether a stage that asks for a GPU stops without one."""


def make_schedule(variants: str | None = None) -> Schedule:
    """Plan the stages of the project in the current folder."""
    settings = check_project()
    groups, graph = read_yaml(Path("dvc.yaml"))["stages"], _dvc("dag", "--dot")
    after: dict[str, list[str]] = {stage: [] for stage in re.findall(r'"(.+?)"', graph)}
    for first, then in re.findall(r'"(.+?)" -> "(.+?)"', graph):
        after[then].append(first)
    order = list(TopologicalSorter(after).static_order())
    priority = dict.fromkeys(order, 0)
    for stage in reversed(order):
        for first in after[stage]:
            priority[first] = max(priority[first], priority[stage] + 1)

    steps = {}
    for stage in order:
        name = stage.partition("@")[0]
        group = groups.get(name, {})  # A file that `dvc add` tracks is a stage too.
        definition = group.get("do", group)
        needs = dict(definition.get("meta", {}))
        if rewriter := _rewriter(settings, stage):
            if name == "distill" and settings.group(rewriter) == "search":
                needs |= groups["lessons"]["do"].get("meta", {})
            if not method_named(settings.variants[rewriter].method).on_gpu:
                needs["gpu"] = "none"
        if settings.runtime.device == "cpu":
            needs["gpu"] = "none"
        parsed = parse(Needs, needs, "dvc.yaml", f"stages.{name}.meta")
        steps[stage] = ScheduledStage(after=after[stage], needs=parsed, priority=priority[stage])
    targets = order if variants is None else transfers(settings, variants.split(","))
    return Schedule(
        steps=steps, targets=targets, needs_gpu=settings.grid.needs_gpu or settings.runtime.device == "cuda"
    )


def _rewriter(settings: PipelineSettings, stage: str) -> Any:
    """Return the variant of a stage that only rewrites text with a trained model, since its method sets its needs."""
    name, _, job = stage.partition("@")
    if name == "distill":
        return settings.distill.teacher
    return settings.jobs[name][job]["variant"] if name in ("teach", "transfer") else None


def transfers(settings: PipelineSettings, variants: Iterable[str]) -> list[str]:
    """Return the stages that write these variants' outputs, for every corpus and seed."""
    stages: dict[str, list[str]] = {}
    for name, job in settings.jobs["transfer"].items():
        stages.setdefault(job["variant"], []).append(f"transfer@{name}")
    try:
        return [stage for variant in variants for stage in stages[variant]]
    except KeyError as error:
        raise RestyleError(f"The grid has no variant {error}. Choose from: {', '.join(stages)}.") from None


def stale_stages(plan: Schedule) -> set[str]:
    """Return what DVC would run, and all that waits for it. Only current fingerprints can tell, so it makes them."""
    is_new = not Path("dvc.lock").exists()
    _dvc("--wait-for-lock", "repro", "--single-item", FIRST_STAGE)
    if is_new:
        return set(plan.steps) - {FIRST_STAGE}
    stale = set(json.loads(_dvc("--wait-for-lock", "status", "--json")))
    for stage, step in plan.steps.items():
        if stale.intersection(step.after):
            stale.add(stage)
    return stale


def cluster_request(needs: Needs, options: SnakemakeOptions) -> dict[str, str | int]:
    """Return the resources by which the Slurm plugin asks for a stage's GPU."""
    if needs.gpu == "none" or not options.gpus:
        return {}
    request: dict[str, str | int] = {"slurm_partition": options.gpu_partition} if options.gpu_partition else {}
    return request | ({"gres": options.shared_gres} if needs.gpu == "shared" and options.shared_gres else {"gpu": 1})


def _dvc(*arguments: str) -> str:
    result = subprocess.run([sys.executable, "-m", "dvc", *arguments], stdout=subprocess.PIPE, text=True)
    if result.returncode:
        raise RestyleError(f"`dvc {' '.join(arguments)}` failed, for the reason above.")
    return result.stdout


_EVERY_SECONDS = 30
_TRAINING = 3
"""A stage that trains a network counts as so many of the others."""
_ENOUGH_TO_GUESS = 0.15


def progress(steps: Mapping[str, ScheduledStage], is_done: Callable[[str], bool], seconds: float) -> str:
    """Describe this run's progress in one line. The time left is at the pace so far.

    There is no guess until a training has ended, since one may take a minute or a day.
    """
    weights = {stage: _TRAINING if step.needs.gpu == "whole" else 1 for stage, step in steps.items()}
    done = [weight for stage, weight in weights.items() if is_done(stage)]
    line = f"{len(done)} of {len(steps)} stages are done, after {seconds / 60:.1f} minutes."
    share = sum(done) / max(1, sum(weights.values()))
    if share < _ENOUGH_TO_GUESS or max(done) < max(weights.values()):
        return line
    return f"{line} Time left: roughly {max(1, round(seconds * (1 - share) / share / 60))} min."


def keep_telling(steps: Mapping[str, ScheduledStage], is_done: Callable[[str], bool]) -> None:
    """Print the progress from time to time, until the process ends."""

    def run(start: float) -> None:
        while True:
            time.sleep(_EVERY_SECONDS)
            tell(progress(steps, is_done, time.monotonic() - start))

    Thread(target=run, args=[time.monotonic()], daemon=True).start()
