"""The `jobs` section, which spells the grid out for the `foreach` groups of dvc.yaml."""

from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.corpora.settings import Data, FilesData
from restyle.methods.edit.settings import TEACHER
from restyle.pipeline.schema import PipelineSettings, validate

Jobs = dict[str, dict[str, dict[str, Any]]]
"""By group, then by the name that follows the @ in a stage's name."""
_GROUPS = (
    "corpora",
    "nar",
    "distill",
    "nar_kd",
    "search",
    "edit",
    "retrieval",
    "autoencoder",
    "autoencoder_cl",
    "latent",
    "sweep_latent",
    "transfer",
    "evaluate",
    "tabulate",
)


def expand(settings: PipelineSettings) -> Jobs:
    """Every job that the grid needs. A teacher is trained for its students even where the grid does not list it."""
    profile = settings.profile
    jobs: Jobs = {group: {} for group in _GROUPS}
    for corpus, variants in settings.active_corpora().items():
        name, place = f"{profile}-{corpus}", {"corpus": corpus, "dir": f"data/{profile}/{corpus}"}
        jobs["corpora"][name] = {**place, "origin": _origin(settings.corpora[corpus].data)}
        trained = list(variants)
        for students, teacher in (("nar_kd", settings.distill.teacher), ("edit", TEACHER)):
            if students in map(settings.group, trained):
                trained.append(teacher)
        for seed in settings.grid.seeds:
            for variant in trained:
                job, group = {**place, "variant": variant, "seed": seed}, settings.group(variant)
                jobs[group][f"{name}-{variant}-s{seed}"] = job
                if variant in variants:
                    jobs["transfer"][f"{name}-{variant}-s{seed}"] = job
                if group == "nar_kd":
                    jobs["distill"][f"{name}-s{seed}"] = {**place, "seed": seed}
                if group == "latent":
                    owner, contrastive = settings.autoencoder(variant)
                    jobs[group][f"{name}-{variant}-s{seed}"] = {**job, "owner": owner}
                    shared = jobs["autoencoder_cl" if contrastive else "autoencoder"]
                    shared[f"{name}-{owner}-s{seed}"] = {**job, "variant": owner}
                    if contrastive:
                        jobs["retrieval"][name] = dict(place)
        if latent := [variant for variant in variants if settings.group(variant) == "latent"]:
            jobs["sweep_latent"][name] = {**place, "variants": " ".join(latent)}
        if variants:
            jobs["evaluate"][name] = dict(place)
    jobs["tabulate"][profile] = {"corpora": " ".join(settings.active_corpora())}
    return jobs


def _origin(data: Data) -> str:
    """What `fetch` runs again after a change to: a user's own files, or else the list of downloads."""
    return str(Path(data.path).expanduser()) if isinstance(data, FilesData) else "src/restyle/corpora/sources.tsv"


def check(values: Any) -> PipelineSettings:
    """Validate params.yaml's values, and refuse jobs that no longer match the grid."""
    settings = validate(values)
    # A file that was written before a group or `origin` existed is still in step with the dvc.yaml of its time.
    found: Jobs = {group: {} for group in _GROUPS} | settings.jobs
    expected = expand(settings)
    if not any("origin" in job for job in found["corpora"].values()):
        for job in expected["corpora"].values():
            del job["origin"]
    if found != expected:
        raise RestyleError(
            "params.yaml: the jobs section no longer matches the grid. Run `restyle sync`. `dvc exp run -S` cannot "
            "add or remove stages: for other seeds or variants, run `restyle sync --seed N --variant NAME` before it."
        )
    return settings
