"""The `jobs` section, which spells the grid out for the `foreach` groups of dvc.yaml."""

from itertools import product
from typing import Any

from restyle.core.errors import RestyleError
from restyle.corpora.rated import RATED_SETS
from restyle.corpora.settings import Data, own_files
from restyle.methods import METHODS, method_named
from restyle.pipeline.planning import plan, values_of
from restyle.pipeline.schema import PipelineSettings, validate
from restyle.steps.method import Step
from restyle.steps.shared import SHARED

Jobs = dict[str, dict[str, dict[str, Any]]]
"""By group, then by the name that follows the @ in a stage's name."""


def all_steps() -> dict[Step, str | None]:
    """Each with its method, where it has one."""
    return dict.fromkeys(SHARED) | {step: name for name in METHODS for step in method_named(name).steps}


def expand(settings: PipelineSettings) -> Jobs:
    """Every job that the grid needs. A teacher is trained for its students even where the grid does not list it."""
    profile, planned = settings.profile, []
    groups = (*(step.jobs for step in all_steps()), "transfer", "evaluate", "agreement", "tabulate")
    jobs: Jobs = {group: {} for group in groups}
    for corpus, variants in settings.active_corpora().items():
        name, place = f"{profile}-{corpus}", {"corpus": corpus, "dir": f"data/{profile}/{corpus}"}
        jobs["corpora"][name] = {**place, "origin": _origin(settings.corpora[corpus].data)}
        for seed, variant in product(settings.grid.seeds, variants):
            planned += [(name, place, job) for job in plan(settings.params, variant, seed, corpus)]
            jobs["transfer"][f"{name}-{variant}-s{seed}"] = {**place, "variant": variant, "seed": seed}
        if variants:
            jobs["evaluate"][name] = dict(place)
    # A default stands in dvc.yaml itself, until one job of the group has a value of its own.
    varying = {(job.step.jobs, key) for _, _, job in planned for key in job.values}
    for name, place, job in planned:
        values = {k: v for k, v in values_of(job, place).items() if k in place or (job.step.jobs, k) in varying}
        parts = [name, values.get("variant"), f"s{values['seed']}" if "seed" in values else None]
        jobs[job.step.jobs].setdefault("-".join(filter(None, parts)), {}).update(values)
    for rated, corpus in _rated_sets(settings).items() if settings.grid.agreement else ():
        jobs["agreement"][f"{profile}-{rated}"] = {"corpus": corpus, "dir": f"data/{profile}/{corpus}", "rated": rated}
    jobs["tabulate"][profile] = {"corpora": " ".join(settings.active_corpora())}
    return jobs


def _rated_sets(settings: PipelineSettings) -> dict[str, str]:
    """Each set of ratings that the grid has judges for, with their corpus. A set that no corpus suits borrows some."""
    suited = {
        name: corpus
        for corpus in reversed(settings.active_corpora())
        for name, rated in RATED_SETS.items()
        if settings.corpora[corpus].data.source in rated.corpora
    }
    hosts = [suited[name] for name in RATED_SETS if name in suited]
    return {
        name: suited.get(name, hosts[0])
        for name, rated in RATED_SETS.items()
        if name in suited or (hosts and not rated.corpora)
    }


def _origin(data: Data) -> str:
    """What `fetch` runs again after a change to: a user's own files, or else the list of downloads."""
    return str(own_files(data) or "src/restyle/corpora/sources.tsv")


def check(values: Any) -> PipelineSettings:
    """Validate params.yaml's values, and refuse jobs that no longer match the grid."""
    settings = validate(values)
    expected = expand(settings)
    # A file that was written before a group or `origin` existed is still in step with the dvc.yaml of its time.
    found: Jobs = {group: {} for group in expected} | settings.jobs
    if not any("origin" in job for job in found["corpora"].values()):
        for job in expected["corpora"].values():
            del job["origin"]
    if "agreement" not in settings.jobs:
        expected["agreement"] = {}
    if found != expected:
        raise RestyleError(
            "params.yaml: the jobs section no longer matches the grid. Run `restyle sync`. `dvc exp run -S` cannot "
            "add or remove stages: for other seeds or variants, run `restyle sync --seed N --variant NAME` before it."
        )
    return settings
