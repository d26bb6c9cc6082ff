"""Every model on huggingface.co that the grid needs. They live in its cache, where DVC cannot see that one is missing.

`python -m restyle.pipeline.models` fetches them all.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache

from restyle.core.errors import exit_on_error
from restyle.core.network import naming_network_failures
from restyle.methods import method_named
from restyle.metrics.pins import is_fetched, locate
from restyle.metrics.quality_columns import quality_judges
from restyle.metrics.settings import PretrainedModel, PretrainedSettings
from restyle.pipeline.graph import check_project
from restyle.pipeline.planning import plan
from restyle.pipeline.schema import PipelineSettings
from restyle.quality.models import Model
from restyle.quality.network import fetch

Wanted = PretrainedModel | Model


def wanted_models(settings: PipelineSettings) -> list[Wanted]:
    """The judges, and what training starts from. A local folder is left out."""
    found: list[Wanted] = []
    for corpus, variants in settings.active_corpora().items():
        entry = settings.corpora[corpus]
        judges = PretrainedSettings(outside=entry.outside, **dict(settings.pretrained))
        found += [*_named(judges.model_dump(), "", set()), *quality_judges(judges, entry.data.source)]
        found += [model for variant in variants for model in _for_training(settings, corpus, variant)]
    return list(dict.fromkeys(found))


def _for_training(settings: PipelineSettings, corpus: str, variant: str) -> Iterator[PretrainedModel]:
    """Its teachers' too. A section that belongs to a step that the variant does not run is passed over."""
    params = settings.params
    jobs = plan(params, variant, 0, corpus)
    for name in dict.fromkeys(job.values["variant"] for job in jobs if "{model}" in job.step.writes):
        method = method_named(section := settings.variants[name].method)
        unread = {key for step in method.steps for key in step.params or ()}
        unread -= {key for job in jobs for key in job.step.params or ()}
        yield from _named(params.variant(method.settings, name, corpus).model_dump(), section, unread)


def _named(values: Any, key: str, unread: set[str]) -> Iterator[PretrainedModel]:
    """A section names a pretrained model with the keys `model` and `revision`."""
    if not isinstance(values, dict) or key in unread:
        return
    if values.get("model") and "revision" in values and not Path(values["model"]).is_dir():
        yield PretrainedModel(model=values["model"], revision=values["revision"])
    for name, inner in values.items():
        yield from _named(inner, f"{key}.{name}", unread)


def name_of(model: Wanted) -> str:
    return model.name if isinstance(model, Model) else model.model


def is_cached(model: Wanted) -> bool:
    """It asks no network."""
    if not isinstance(model, Model):
        return is_fetched(model)
    files = ("config.json", model.vocabulary, "model.safetensors")
    return all(isinstance(try_to_load_from_cache(model.name, file, revision=model.revision), str) for file in files)


def fetch_all(settings: PipelineSettings) -> None:
    for model in wanted_models(settings):
        if isinstance(model, Model):
            fetch(model)
        else:
            locate(model)
        print(f"{name_of(model)} is in the Hugging Face cache.", flush=True)


if __name__ == "__main__":
    with exit_on_error(), naming_network_failures():
        fetch_all(check_project())
