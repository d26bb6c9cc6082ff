"""A method: its settings, its steps and `load`. Declaring one imports no torch.

Paths and parameter keys are templates. `{corpus}`, `{dir}` (the corpus's folder), `{variant}` and `{seed}` are a job's
own, `{name}` is `{variant}-s{seed}`, and `{model}` is that model's folder.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from restyle.core.params import Params
from restyle.core.schema import Schema
from restyle.rewriting.rewriter import Rewriter
from restyle.store.corpus import Corpus


def spell(template: str) -> str:
    """The template with nothing left in braces but a job's own values."""
    return template.replace("{model}", "{dir}/models/{name}").replace("{name}", "{variant}-s{seed}")


class Plot(NamedTuple):
    """A CSV file that a step writes, and that `dvc plots` draws."""

    path: str = "{dir}/curves/{name}.csv"
    x: str = "step"
    y: str = "loss"
    template: str | None = None
    topic: str | None = "curves"
    """What the report takes it for: `curves`, `sweeps` or `robustness`."""
    part: str | None = None
    """Which network a curve is of, where it is not the method's last."""


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    """Of its stage in dvc.yaml."""
    run: str
    """`module:function`. The function takes a `Run`."""
    reads: Sequence[str] = ("{dir}/text",)
    writes: Sequence[str] = ("{model}",)
    params: Sequence[str] | None = None
    """The keys that it reads. None is all of the variant's settings."""
    plots: Sequence[Plot] = ()
    metrics: Sequence[str] = ()
    needs: Mapping[str, Any] = field(default_factory=dict)
    """Of a machine: `gpu`, `threads` and `mem_mb`."""
    group: str | None = None
    """Its jobs' place in params.yaml. Steps that always run for the same jobs can share one."""
    loop: str | None = None
    """For a step that trains a network, that loop's name in the training benchmark."""
    share: float = 0.45
    """Of the time that `restyle train` has left. The last step gets all of it."""
    model_holds_text: bool = False
    """Whether the training text could be pieced together from the model that it writes."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    """For the values that only some of its jobs have."""

    @property
    def jobs(self) -> str:
        return self.group or self.name

    def keys(self, method: str | None) -> Sequence[str]:
        whole = [str(method), "variants.{variant}", f"corpora.{{corpus}}.{method}"]
        return whole if self.params is None else self.params

    @property
    def analyses(self) -> bool:
        """Whether it reads test text or judges. Only the grid runs such a step, and nothing is trained from it."""
        return any(path.startswith(("{dir}/test", "{dir}/judges")) for path in self.reads)


class Job(NamedTuple):
    step: Step
    values: Mapping[str, Any]
    """Any of `variant` and `seed`, and whatever else the step's templates name."""


class Order(NamedTuple):
    """A model to plan for."""

    params: Params
    variant: str
    seed: int
    settings: Any
    corpus: str | None
    """Its name in the grid. None in `restyle train`."""
    jobs_of: Callable[[str], list[Job]]
    """The jobs that train another variant."""
    pairs: Callable[[str], tuple[list[Job], dict[str, str]]]
    """From the default teacher: the jobs and the value `pairs` where the variant names another, or else neither."""

    def job(self, step: Step, **values: Any) -> Job:
        return Job(step, {"variant": self.variant, "seed": self.seed, **values})


@dataclass(frozen=True)
class Method:
    settings: type[Schema]
    steps: Sequence[Step]
    load: Callable[[Path, str], Rewriter]
    """From a model folder and a device."""
    plan: Callable[[Order], Iterable[Job]] | None = None
    """Every job that a model needs, in order. None is one job for each step."""
    check: Callable[[Params], None] = lambda _: None
    """Refuses what no one section's schema can."""
    sections: Mapping[str, type[Schema]] = field(default_factory=dict)
    """Its further sections of params.yaml."""
    describe: Callable[[Any], tuple[list[int], str]] = lambda _: ([], "")
    """From settings to what the tables say: each network's training steps, and the iterations of decoding."""
    withhold_text: Callable[[Path, Corpus], None] = lambda _model, _corpus: None
    """Takes out of a model folder what would give its training text away. `restyle train` calls it on its result."""
    on_gpu: bool = False
    """Whether `load` can use one."""
