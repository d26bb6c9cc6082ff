"""From a variant to the jobs that make its model. DVC, `restyle train` and the training benchmark all follow it."""

from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.methods import method_named
from restyle.methods.method import GUIDE, READ_PAIRS, TEACH, Job, ModelRequest, expand_template
from restyle.nn.settings import PretrainedModel


def plan(
    params: Params, variant: str, seed: int, corpus: str | None = None, _students: tuple[str, ...] = ()
) -> list[Job]:
    """Return the variant's jobs, in an order in which they can run. Its teacher's come first."""
    if variant in _students:
        raise RestyleError(f"{params.where}: {variant} would learn from itself. Give it another teacher.")
    own, asked = params.value(f"variants.{variant}"), []
    method, teacher = method_named(own["method"]), own.get("teacher")
    jobs_of = partial(plan, params, seed=seed, corpus=corpus, _students=(*_students, variant))

    def pairs(default: str) -> tuple[list[Job], dict[str, str]]:
        asked.append(default)
        if teacher in (None, default):
            return [], {}
        if teacher in params.value("variants"):
            jobs = [*jobs_of(teacher), Job(TEACH, {"variant": teacher, "seed": seed})]
        elif Path(teacher).suffix:
            jobs = [Job(GUIDE, {}), Job(READ_PAIRS, {"variant": variant, "file": str(Path(teacher).expanduser())})]
        else:
            params.require_known("teacher", teacher, params.value("variants"), f"variants.{variant}.teacher")
        return jobs, {"pairs": expand_template(jobs[-1].step.writes[0]).format(dir="{dir}", **jobs[-1].values)}

    request = ModelRequest(
        params, variant, seed, params.variant(method.settings, variant, corpus), corpus, jobs_of, pairs
    )
    jobs = list(method.plan(request) if method.plan else map(request.job, method.steps))
    if teacher is not None and not asked:
        raise RestyleError(f"{params.where}: variants.{variant} names a teacher, and does not learn from pairs.")
    return [job for place, job in enumerate(jobs) if job not in jobs[:place]]


def values_of(job: Job, place: dict[str, Any]) -> dict[str, Any]:
    """Return the values for the job's templates. `place` has `dir`, and for a corpus of the grid `corpus`."""
    values = {**place, **job.values}
    paths = {**job.step.defaults, **{key: values[key] for key in ["pairs"] if key in values}}
    return values | {key: expand_template(path).format(**values) for key, path in paths.items()}


def starting_models(params: Params, variant: str, corpus: str | None = None) -> Iterator[PretrainedModel]:
    """Yield the models that a variant and its teachers start from, less those of a step that is not run."""
    jobs = plan(params, variant, 0, corpus)
    for name in dict.fromkeys(job.values["variant"] for job in jobs if "{model}" in job.step.writes):
        method = method_named(section := params.value(f"variants.{name}.method"))
        every, planned = (
            {key for step in steps for key in (*step.params, *(f"{section}.{own}" for own in step.settings or ()))}
            for steps in (method.steps, [job.step for job in jobs])
        )
        yield from named_models(params.variant(method.settings, name, corpus).model_dump(), section, every - planned)


def named_models(values: Any, key: str = "", unread: Container[str] = ()) -> Iterator[PretrainedModel]:
    """Yield each pretrained model that a section names with the keys `model` and `revision`."""
    if not isinstance(values, dict) or key in unread:
        return
    if values.get("model") and "revision" in values and not Path(values["model"]).is_dir():
        yield PretrainedModel(model=values["model"], revision=values["revision"])
    for name, inner in values.items():
        yield from named_models(inner, f"{key}.{name}", unread)
