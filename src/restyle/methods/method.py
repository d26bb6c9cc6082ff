"""What a method is: its settings, its steps and `load`. Declaring one imports no torch.

Paths and parameter keys are templates. `{corpus}`, `{dir}` (the corpus's folder), `{variant}` and `{seed}` are a job's
own, `{name}` is `{variant}-s{seed}`, and `{model}` is that model's folder.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from restyle.core.params import Params, Schema
from restyle.methods.rewriter import Rewriter

FINGERPRINTS = "data/_fingerprints"
LOADING = f"{FINGERPRINTS}/load/{{variant}}.json"
"""A step that opens a variant's model reads this, the digest of the code that then runs."""


def expand_template(template: str) -> str:
    """Return the template with nothing left in braces but a job's own values."""
    return template.replace("{model}", "{dir}/models/{name}").replace("{name}", "{variant}-s{seed}")


class Plot(NamedTuple):
    """A CSV file of measurements that a step writes."""

    path: str = "{dir}/curves/{name}.csv"
    topic: str | None = "curves"
    """What the report takes it for: `curves`, `sweeps` or `robustness`."""
    part: str | None = None
    """Which network a curve is of, where it is not the method's last."""


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    """Its stage in dvc.yaml has this name."""
    run: str
    """This names a function that takes a `Run`, as `module:function`."""
    reads: Sequence[str] = ("{dir}/text",)
    writes: Sequence[str] = ("{model}",)
    settings: tuple[str, ...] | None = None
    """The parts of its variant's settings that it reads. None is all of them."""
    params: Sequence[str] = ()
    """The other keys of params.yaml that it reads."""
    plots: Sequence[Plot] = ()
    notes: Sequence[str] = ()
    """The JSON files in which it says how it did. They hold no text."""
    needs: Mapping[str, Any] = field(default_factory=dict)
    """What it asks of a machine: `gpu`, `threads` and `mem_mb`."""
    group: str | None = None
    """The key of its jobs in params.yaml. Steps that always run for the same jobs can share one."""
    loop: str | None = None
    """A step that trains a network names that loop for the training benchmark."""
    share: float = 0.45
    """It gets this share of the time that `restyle train` has left. The last step gets all of it."""
    model_holds_text: bool = False
    """Whether the training text could be pieced together from the model that it writes."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    """Defaults for the values that only some of its jobs have."""

    @property
    def jobs(self) -> str:
        return self.group or self.name

    @property
    def analyses(self) -> bool:
        """Whether it reads test text or judges. Only the grid runs such a step, and nothing is trained from it."""
        return any(path.startswith(("{dir}/test", "{dir}/judges")) for path in self.reads)


def is_supervised(variant: str) -> bool:
    """Return whether a variant's name says that it learnt from given pairs, as the grid requires it to."""
    return "supervised" in variant.split("-")


class Job(NamedTuple):
    step: Step
    values: Mapping[str, Any]
    """Any of `variant` and `seed`, and whatever else the step's templates name."""


class ModelRequest(NamedTuple):
    """A model to plan for."""

    params: Params
    variant: str
    seed: int
    settings: Any
    corpus: str | None
    """The corpus's name in the grid. It is None in `restyle train`."""
    jobs_of: Callable[[str], list[Job]]
    """The jobs that train another variant."""
    pairs: Callable[[str], tuple[list[Job], dict[str, str]]]
    """Given the default teacher, this gives the jobs and the value `pairs` for any other that the variant names."""

    def job(self, step: Step, **values: Any) -> Job:
        return Job(step, {"variant": self.variant, "seed": self.seed, **values})


@dataclass(frozen=True)
class Method:
    settings: type[Schema]
    steps: Sequence[Step]
    load: Callable[[Path, str], Rewriter]
    """It opens a model folder on a device."""
    plan: Callable[[ModelRequest], Iterable[Job]] | None = None
    """Every job that a model needs, in order. None is one job for each step."""
    check: Callable[[Params], None] = lambda _: None
    """Refuses what no one section's schema can."""
    sections: Mapping[str, type[Schema]] = field(default_factory=dict)
    """The schemas of any further sections that it has in params.yaml."""
    describe: Callable[[Any], tuple[list[int], str]] = lambda _: ([], "")
    """It turns settings into what the tables say: each network's training steps, and the iterations of decoding."""
    withhold_text: str | None = None
    """A `module:function` that `restyle train` gives its model folder and corpus, to take out any training text."""
    on_gpu: bool = False
    """Whether `load` can use one."""
    unread: Callable[[Any], Sequence[str]] = lambda _: ()
    """It gives the keys that a variant with these settings never reads, so that a change to them reruns nothing."""


GUIDE, SELECTOR = (
    Step(
        role,
        f"restyle.pipeline.classifier_steps:train_{role}",
        writes=[f"{{dir}}/{role}"],
        params=[role],
        plots=[Plot(f"{{dir}}/curves/{role}.csv", topic=None)],
        needs={"gpu": "shared"},
        group="corpora",
        loop=role,
        share=0.07,
    )
    for role in ("guide", "selector")
)
TEACH = Step(
    "teach",
    "restyle.training.teachers:teach",
    reads=["{dir}/text", "{model}", LOADING],
    writes=["{dir}/taught/{name}.jsonl"],
    needs={"gpu": "shared"},
    share=0.25,
)
READ_PAIRS = Step(
    "read_pairs",
    "restyle.training.teachers:read_pairs",
    reads=["{dir}/text", "{dir}/held-out.txt", "{dir}/guide", "{file}"],
    writes=["{dir}/taught/{variant}.jsonl"],
)
SHARED = [GUIDE, SELECTOR, TEACH, READ_PAIRS]
