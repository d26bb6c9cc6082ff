"""The one training loop."""

import copy
import csv
import math
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import torch
from torch import Tensor, nn
from tqdm import tqdm

from restyle.core.errors import RestyleError
from restyle.core.storage import whole_file
from restyle.core.terminal import tell
from restyle.nn.devices import device_of, reseed, training_arithmetic
from restyle.nn.replay import Inputs, LossFunction, Replay
from restyle.nn.settings import TrainSettings

_CHECK_EVERY = 25
"""Steps between looks at the losses. A look makes the host wait for the GPU."""

Curve = list[dict[str, float]]


class Task(Protocol):
    """What a method gives the loop."""

    @property
    def network(self) -> nn.Module: ...

    def losses(self, step: int) -> dict[str, Tensor]:
        """Return the named, weighted terms whose sum is minimised.

        They may depend only on the weights, `step` and torch's random numbers: that is what makes resuming exact.
        """

    def evaluate(self) -> dict[str, float]:
        """Measure the network on dev. The weights with the highest "score" are kept."""


@runtime_checkable
class Replayable(Protocol):
    """A task whose `losses(step)` is `losses_of(*inputs(step))`, so that a GPU can replay the second part."""

    def inputs(self, step: int) -> Inputs: ...

    def losses_of(self, *inputs: Any) -> dict[str, Tensor]: ...


@dataclass(frozen=True)
class Session:
    """Where a run happens, as opposed to what it computes."""

    device: torch.device
    checkpoint: Path | None = None
    """The run resumes from it if it exists. The caller gives it a name that no other run shares, and removes it."""
    checkpoint_seconds: float = 60
    label: str = "training"
    skip: Callable[[int, int], bool] | None = None
    """`skip(step, steps)` says whether to pass over a step, to save time. The last step always runs."""
    shared: Mapping[int, Path] = field(default_factory=dict)
    """By step, checkpoints of runs that equal this one up to there. The latest is resumed, and the rest are written."""
    cuda_graphs: bool = False
    watch: Callable[[Task], None] = lambda _: None
    """Is shown the task before its first step."""


@dataclass
class _Progress:
    step: int = 0
    curve: Curve = field(default_factory=list)
    best_score: float = -math.inf
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    totals: dict[str, Tensor] = field(default_factory=dict)
    """Each term's sum since the last evaluation, kept on the device."""
    counts: dict[str, int] = field(default_factory=dict)


def learning_rate(settings: TrainSettings, step: int) -> float:
    """Return the rate of the update numbered `step`, from 0: a linear rise to `learning_rate`, and then its decay."""
    if step < settings.warmup_steps:
        return settings.learning_rate * (step + 1) / settings.warmup_steps
    if settings.decay == "none":
        return settings.learning_rate
    if settings.decay == "noam":
        return settings.learning_rate * math.sqrt(max(1, settings.warmup_steps) / (step + 1))
    return settings.learning_rate * (settings.steps - step) / (settings.steps - settings.warmup_steps)


@training_arithmetic()
def train(task: Task, settings: TrainSettings, seed: int, session: Session, *, choose_after: int = 0) -> Curve:
    """Train `task.network`, and leave it in evaluation mode with the weights that did best on dev.

    Only weights from later than the step `choose_after` can be chosen.
    """
    network = task.network
    session.watch(task)
    optimizer = torch.optim.Adam(network.parameters(), betas=(0.9, settings.beta2), fused=True)
    progress = _resume(session, network, optimizer)
    advance = updater(task, optimizer, settings, cuda_graphs=session.cuda_graphs)
    saved_at = time.monotonic()
    network.train()
    interval = 0.2 if sys.stderr.isatty() else 30
    with tqdm(
        desc=session.label, total=settings.steps, initial=progress.step, mininterval=interval, maxinterval=30
    ) as bar:
        while progress.step < settings.steps:
            if session.skip and progress.step < settings.steps - 1 and session.skip(progress.step, settings.steps):
                progress.step += 1
                bar.update()
                continue
            reseed(session.device, seed, progress.step)
            for name, value in advance(progress.step).items():
                progress.totals[name] = progress.totals.get(name, 0) + value
                progress.counts[name] = progress.counts.get(name, 0) + 1
            progress.step += 1
            bar.update()

            evaluate = progress.step % settings.evaluate_every == 0 or progress.step == settings.steps
            if not evaluate and progress.step % _CHECK_EVERY and progress.step not in session.shared:
                continue
            means = _finite_means(progress, session.label)
            if evaluate:
                bar.set_postfix(_evaluate(task, progress, means, choose_after), refresh=False)
            if progress.step in session.shared:
                _save(session.shared[progress.step], network, optimizer, progress)
            if session.checkpoint and time.monotonic() - saved_at >= session.checkpoint_seconds:
                _save(session.checkpoint, network, optimizer, progress)
                saved_at = time.monotonic()
    network.load_state_dict(progress.best_weights)
    network.eval()
    return progress.curve


def update(task: Task, optimizer: torch.optim.Optimizer, settings: TrainSettings, step: int) -> dict[str, Tensor]:
    """Take one step. It reads nothing back from the device."""
    optimizer.zero_grad()
    logged = _add_gradients(task.network, settings, task.losses, step)
    _descend(optimizer, settings, step)
    return logged


def updater(
    task: Task, optimizer: torch.optim.Optimizer, settings: TrainSettings, *, cuda_graphs: bool
) -> Callable[[int], dict[str, Tensor]]:
    """Return `update` as a function of the step, through CUDA graphs where the task and the device allow them."""
    if not (cuda_graphs and device_of(task.network).type == "cuda" and isinstance(task, Replayable)):
        return partial(update, task, optimizer, settings)
    for parameter in task.network.parameters():
        parameter.grad = torch.zeros_like(parameter)
    inputs, replay = task.inputs, Replay(partial(_add_gradients, task.network, settings, task.losses_of))

    def replayed_update(step: int) -> dict[str, Tensor]:
        optimizer.zero_grad(set_to_none=False)
        logged = replay(*inputs(step))
        _descend(optimizer, settings, step)
        return logged

    return replayed_update


def _add_gradients(
    network: nn.Module, settings: TrainSettings, losses_of: LossFunction, *inputs: Any
) -> dict[str, Tensor]:
    losses = losses_of(*inputs)
    torch.stack([loss.float() for loss in losses.values()]).sum().backward()
    norm = nn.utils.clip_grad_norm_(network.parameters(), settings.clip_norm)
    return {**{f"{name}_loss": loss.detach().float() for name, loss in losses.items()}, "gradient_norm": norm}


def _descend(optimizer: torch.optim.Optimizer, settings: TrainSettings, step: int) -> None:
    for group in optimizer.param_groups:
        group["lr"] = learning_rate(settings, step)
    optimizer.step()


def write_curve(path: Path, curve: Curve) -> None:
    """Write the CSV that `dvc plots` draws. A term that was not in use at some step is 0 there."""
    columns = list(dict.fromkeys(name for row in curve for name in row))
    with whole_file(path) as draft, draft.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, columns, restval=0, lineterminator="\n")
        writer.writeheader()
        writer.writerows({name: round(value, 4) for name, value in row.items()} for row in curve)


def _save(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer, progress: _Progress) -> None:
    state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), **vars(progress)}
    # Through a Python stream, a full disk is an OSError that says so.
    with whole_file(path) as draft, draft.open("wb") as stream:
        torch.save(state, stream)


def _resume(session: Session, network: nn.Module, optimizer: torch.optim.Optimizer) -> _Progress:
    paths = [path for path in (session.checkpoint, *session.shared.values()) if path and path.exists()]
    if not paths:
        return _Progress()
    states = (torch.load(path, map_location=session.device, weights_only=True) for path in paths)
    state = max(states, key=lambda state: state["step"])
    network.load_state_dict(state.pop("network"))
    optimizer.load_state_dict(state.pop("optimizer"))
    tell(f"{session.label}: resuming after step {state['step']}")
    return _Progress(**state)


def _finite_means(progress: _Progress, label: str) -> dict[str, float]:
    means = {name: total.item() / progress.counts[name] for name, total in progress.totals.items()}
    for name, mean in means.items():
        if not math.isfinite(mean):
            raise RestyleError(
                f"{label}: {name} became {mean} by step {progress.step}, so training stopped and saved no model. "
                "Lower train.learning_rate, or raise train.warmup_steps."
            )
    return means


def _evaluate(task: Task, progress: _Progress, means: dict[str, float], choose_after: int) -> dict[str, float]:
    task.network.eval()
    with torch.no_grad():
        measured = task.evaluate()
    task.network.train()
    if progress.step > choose_after and (not progress.best_weights or measured["score"] >= progress.best_score):
        progress.best_score, progress.best_weights = measured["score"], copy.deepcopy(task.network.state_dict())
    loss = sum(mean for name, mean in means.items() if name.endswith("_loss"))
    dev = {f"dev_{name}": value for name, value in measured.items()}
    progress.curve.append({"step": progress.step, "loss": loss, **means, **dev})
    progress.totals, progress.counts = {}, {}
    return {"loss": loss, **measured}
