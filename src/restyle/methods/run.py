"""What a step's function is given, whether DVC, `restyle train` or the training benchmark runs it."""

import hashlib
import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from restyle.core.params import Params, S
from restyle.core.storage import whole_file
from restyle.core.terminal import tell
from restyle.data.corpus import Corpus, Example
from restyle.methods.method import Step, expand_template
from restyle.methods.time_limit import Budget
from restyle.nn.settings import RuntimeSettings, TrainSettings

if TYPE_CHECKING:  # A step that needs no torch does not wait for it.
    import torch

    from restyle.nn.classifier import Classifier
    from restyle.nn.loop import Curve, Session, Task


class ResumableWork(NamedTuple):
    checkpoint: Path | None = None
    """Get it from `Run.checkpoint`, after reading the settings. With None, nothing is kept."""

    @property
    def folder(self) -> Path | None:
        return self.checkpoint and self.checkpoint.with_suffix(".pieces")

    def data(self, key: Any, work: Callable[[], bytes]) -> bytes:
        """Return what `work` gives, now or in an earlier run. `key` is JSON, and tells it from the job's other work."""
        if not self.folder:
            return work()
        path = self.folder / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:20]
        if path.exists():
            tell(f"Resuming with {path}.")
            return path.read_bytes()
        result = work()
        with whole_file(path) as draft:
            draft.write_bytes(result)
        return result

    def values(self, key: Any, work: Callable[[], Any]) -> Any:
        """Do as `data` does, for a result that is JSON. Its tuples come back as lists."""
        return json.loads(self.data(key, lambda: json.dumps(work()).encode()))


NOT_RESUMABLE = ResumableWork()


def seconds_each(work: Callable[..., object], items: Sequence[Any], *more: Any) -> float:
    """Measure the seconds that `work` takes for one item, by a trial on a few."""
    trial, started = list(items[:50]), time.monotonic()
    work(trial, *more)
    return (time.monotonic() - started) / len(trial)


class Run:
    """One job of one step. Without a `budget` of time, it takes as long as it needs."""

    def __init__(
        self, params: Params, values: Mapping[str, Any], budget: Budget | None = None, changes: Mapping[str, Any] = {}
    ) -> None:
        self.params, self.values, self.budget, self.folder = params, values, budget, Path(values.get("dir", ""))
        self.changes = changes
        """What the caller laid over the parameters. They win over the values of a preset."""
        self.corpus: str = values.get("corpus", "")
        """The corpus's name in the grid. A corpus outside the grid has none."""
        self.variant: str = values.get("variant", "")
        self.seed = int(values.get("seed", 0))
        self.name = f"{self.variant}-s{self.seed}"
        self.model = self.folder / "models" / self.name
        self.is_acceptable: Callable[[Example, str], bool] | None = None
        """A check of a rewrite's meaning and fluency. If it is set, the selector chooses by that as well as style."""
        self.watch: Callable[[TrainSettings, Task], None] = lambda _settings, _task: None
        """Is shown each training loop before its first step."""

    def is_done(self, step: Step) -> bool:
        return all(self.path(path).exists() for path in step.writes)

    def perform(self, step: Step) -> None:
        resolve_name(step.run)(self)

    def path(self, template: str) -> Path:
        return Path(expand_template(template).format(**self.values))

    def pairs(self, default: str) -> Path:
        """Return the file of pairs from the teacher that the variant names, or else the method's own default."""
        return Path(self.values["pairs"]) if "pairs" in self.values else self.path(default)

    def settings(self, schema: type[S]) -> S:
        return self.params.variant(schema, self.variant, self.corpus)

    @cached_property
    def tokens(self) -> Corpus:
        """The training and dev text as lower-case tokens."""
        return Corpus.load(self.folder / "text")

    @property
    def text(self) -> Corpus:
        """The training and dev text as it was typed."""
        return self.tokens.as_typed()

    @cached_property
    def device(self) -> "torch.device":
        from restyle.nn.devices import choose_device

        return choose_device(self.params.section(RuntimeSettings, "runtime"))

    def classifier(self, role: str) -> "Classifier":
        """Load the classifier that has this role: the guide or the selector."""
        from restyle.nn.classifier import Classifier

        classifier = Classifier.load(self.folder / role, self.device)
        classifier.is_acceptable = self.is_acceptable
        return classifier

    def session(self, label: str, settings: TrainSettings, epochs: float, share: float = 1) -> "Session":
        """Say where and how a training loop runs. Call it after reading the settings.

        With a time limit, the loop takes `share` of what is left, and reads the text at most `epochs` times.
        """
        from restyle.nn.loop import Session

        runtime, pace = self.params.section(RuntimeSettings, "runtime"), None
        if self.budget:
            pace = self.budget.share(share).pace(
                epochs * sum(map(len, self.tokens.train.values())) / settings.batch_size
            )
        session = Session(self.device, self.checkpoint(label), runtime.checkpoint_seconds, label, pace)
        return replace(session, cuda_graphs=runtime.cuda_graphs, watch=partial(self.watch, settings))

    def checkpoint(self, label: str) -> Path:
        return self.folder / f"{label}.pt"

    def shared_checkpoint(self, values: Any, inputs: list[Path]) -> Path | None:
        """Return a path that every job with these values, inputs and code chooses, where jobs can share one."""
        return None

    def seconds_left(self) -> float:
        return self.budget.left() if self.budget else math.inf

    def affordable(self, wanted: int, least: int, share: float, seconds_each: Callable[[], float]) -> int:
        """Return how many of `wanted` items fit in a share of the time. Only a time limit makes it time one."""
        if (left := self.seconds_left()) == math.inf or wanted <= least:
            return wanted
        return min(wanted, max(least, int(left and share * left / seconds_each())))

    def save_curve(self, name: str, curve: "Curve") -> None:
        from restyle.nn.loop import write_curve

        write_curve(self.folder / "curves" / f"{name}.csv", curve)
