"""What a step's function is given. DVC's stages, `restyle train` and the training benchmark each make their own."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from restyle.core.params import Params
from restyle.core.schema import S
from restyle.nn.settings import RuntimeSettings, TrainSettings
from restyle.steps.method import spell
from restyle.store.corpus import Corpus

if TYPE_CHECKING:  # A step that needs no torch does not wait for it.
    import torch

    from restyle.nn.classifier import Classifier
    from restyle.nn.loop import Curve, Session


def seconds_each(work: Callable[..., object], items: Sequence[Any], *more: Any) -> float:
    """What `work` takes for one item, by a trial on a few."""
    trial, started = list(items[:50]), time.monotonic()
    work(trial, *more)
    return (time.monotonic() - started) / len(trial)


class Run:
    """One job, with all the time that it needs."""

    rehearsal = False
    """True where only the speed of training is wanted, so that a step should keep whatever data it can get."""
    changes: Mapping[str, Any] = {}
    """What a user of `restyle train` laid over the parameters."""

    def __init__(self, params: Params, values: Mapping[str, Any]) -> None:
        self.params, self.values, self.folder = params, values, Path(values.get("dir", ""))
        self.corpus: str = values.get("corpus", "")
        """Its name in the grid. A corpus outside the grid has none."""
        self.variant: str = values.get("variant", "")
        self.seed = int(values.get("seed", 0))
        self.name = f"{self.variant}-s{self.seed}"
        self.model = self.folder / "models" / self.name
        self.judge_cache = Path("data", "_cache", f"{self.corpus}.sqlite")

    def path(self, template: str) -> Path:
        return Path(spell(template).format(**self.values))

    def pairs(self, default: str) -> Path:
        """The file of pairs from the teacher that the variant names, or else the method's own default."""
        return Path(self.values["pairs"]) if "pairs" in self.values else self.path(default)

    def settings(self, schema: type[S]) -> S:
        return self.params.variant(schema, self.variant, self.corpus)

    @cached_property
    def tokens(self) -> Corpus:
        """The training and dev text as lower-case tokens."""
        return Corpus.load(self.folder / "text")

    @property
    def text(self) -> Corpus:
        """The same as it was typed."""
        return self.tokens.as_typed()

    @cached_property
    def device(self) -> "torch.device":
        from restyle.nn.devices import choose_device

        return choose_device(self.params.section(RuntimeSettings, "runtime"))

    def classifier(self, role: str) -> "Classifier":
        """The guide or the selector."""
        from restyle.nn.classifier import Classifier

        return Classifier.load(self.folder / role, self.device)

    def session(self, output: Path, settings: TrainSettings, epochs: float, share: float = 1) -> "Session":
        """For the training loop. Call it after reading the settings.

        With a time limit, the loop takes `share` of what is left, and reads the text at most `epochs` times.
        """
        from restyle.nn.loop import Session

        runtime, label = self.params.section(RuntimeSettings, "runtime"), output.name
        return Session(
            self.device, self.checkpoint(label), runtime.checkpoint_seconds, label, cuda_graphs=runtime.cuda_graphs
        )

    def checkpoint(self, label: str) -> Path:
        return self.folder / f"{label}.pt"

    def shared_checkpoint(self, values: Any, inputs: list[Path]) -> Path | None:
        """A path that every job with these values, inputs and code chooses, where jobs can share one."""
        return None

    def seconds_left(self) -> float:
        return math.inf

    def affordable(self, wanted: int, least: int, share: float, seconds_each: Callable[[], float]) -> int:
        """How many of `wanted` things fit in a share of the time. Only a time limit makes it ask what one takes."""
        if (left := self.seconds_left()) == math.inf or wanted <= least:
            return wanted
        return min(wanted, max(least, int(left and share * left / seconds_each())))

    def save_curve(self, name: str, curve: "Curve") -> None:
        from restyle.nn.loop import write_curve

        write_curve(self.folder / "curves" / f"{name}.csv", curve)
