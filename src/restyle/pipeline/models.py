"""Every model on huggingface.co that the grid needs. They live in its cache, where DVC cannot see that one is missing.

`python -m restyle.pipeline.models` fetches them all.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from restyle.core.errors import exit_on_error, naming_network_failures
from restyle.methods import method_named
from restyle.metrics.quality.columns import quality_judges
from restyle.metrics.settings import PretrainedSettings
from restyle.nn.hub import locate
from restyle.nn.settings import PretrainedModel
from restyle.pipeline.graph import check_project
from restyle.pipeline.planning import plan
from restyle.pipeline.schema import PipelineSettings


def wanted_models(settings: PipelineSettings) -> list[PretrainedModel]:
    """Return the judges, and what training starts from. A local folder is left out."""
    found: list[PretrainedModel] = []
    for corpus, variants in settings.active_corpora().items():
        entry = settings.corpora[corpus]
        judges = PretrainedSettings(outside=entry.outside, **dict(settings.pretrained))
        found += [*_named(judges.model_dump(), "", set()), *quality_judges(judges, entry.data.source)]
        found += [model for variant in variants for model in _for_training(settings, corpus, variant)]
    return list(dict.fromkeys(found))


def _for_training(settings: PipelineSettings, corpus: str, variant: str) -> Iterator[PretrainedModel]:
    """Yield the models that a variant and its teachers start from, less those of a step that is not run."""
    params = settings.params
    jobs = plan(params, variant, 0, corpus)
    for name in dict.fromkeys(job.values["variant"] for job in jobs if "{model}" in job.step.writes):
        method = method_named(section := settings.variants[name].method)
        unread = {key for step in method.steps for key in step.params}
        unread -= {key for job in jobs for key in job.step.params}
        yield from _named(params.variant(method.settings, name, corpus).model_dump(), section, unread)


def _named(values: Any, key: str, unread: set[str]) -> Iterator[PretrainedModel]:
    """Yield each pretrained model that a section names with the keys `model` and `revision`."""
    if not isinstance(values, dict) or key in unread:
        return
    if values.get("model") and "revision" in values and not Path(values["model"]).is_dir():
        yield PretrainedModel(model=values["model"], revision=values["revision"])
    for name, inner in values.items():
        yield from _named(inner, f"{key}.{name}", unread)


def fetch_all(settings: PipelineSettings) -> None:
    for model in wanted_models(settings):
        locate(model)
        print(f"{model.model} is in the Hugging Face cache.", flush=True)


if __name__ == "__main__":
    with exit_on_error(), naming_network_failures():
        fetch_all(check_project())
