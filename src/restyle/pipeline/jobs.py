"""The `jobs` section, which spells the grid out for the `foreach` groups of dvc.yaml."""

from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.methods.nar.settings import NarSettings
from restyle.pipeline.schema import PipelineSettings, validate

Jobs = dict[str, dict[str, dict[str, Any]]]
"""By group, then by the name that follows the @ in a stage's name."""


def expand(settings: PipelineSettings) -> Jobs:
    """Every job that the grid needs. A teacher is trained for its students even where the grid does not list it."""
    params, profile = Params(settings.model_dump()), settings.profile
    jobs: Jobs = {group: {} for group in ("corpora", "nar", "distill", "nar_kd", "transfer", "evaluate", "tabulate")}
    for corpus, variants in settings.active_corpora().items():
        name, place = f"{profile}-{corpus}", {"corpus": corpus, "dir": f"data/{profile}/{corpus}"}
        jobs["corpora"][name] = place
        students = [variant for variant in variants if params.variant(NarSettings, variant).distillation]
        teachers = [settings.distill.teacher] if students else []
        plain = [*teachers, *(variant for variant in variants if variant not in students)]
        for seed in settings.grid.seeds:
            for group, members in {"nar": plain, "nar_kd": students, "transfer": variants}.items():
                for variant in members:
                    jobs[group][f"{name}-{variant}-s{seed}"] = {**place, "variant": variant, "seed": seed}
            if students:
                jobs["distill"][f"{name}-s{seed}"] = {**place, "seed": seed}
        if variants:
            jobs["evaluate"][name] = dict(place)
    jobs["tabulate"][profile] = {"corpora": " ".join(settings.active_corpora())}
    return jobs


def check(values: Any) -> PipelineSettings:
    """Validate params.yaml's values, and refuse jobs that no longer match the grid."""
    settings = validate(values)
    if settings.jobs != expand(settings):
        raise RestyleError("params.yaml: the jobs section no longer matches the grid. Run `restyle sync`.")
    return settings
