"""Every model on huggingface.co that the grid needs. They live in its cache, where DVC cannot see that one is missing.

`python -m restyle.pipeline.models` fetches them all.
"""

from restyle.core.errors import exit_on_error, naming_network_failures
from restyle.metrics.quality.columns import quality_judges
from restyle.metrics.settings import PretrainedSettings
from restyle.nn.hub import locate
from restyle.nn.settings import PretrainedModel
from restyle.pipeline.graph import check_project
from restyle.pipeline.planning import named_models, starting_models
from restyle.pipeline.schema import PipelineSettings


def wanted_models(settings: PipelineSettings) -> list[PretrainedModel]:
    """Return the judges, and what training starts from. A local folder is left out."""
    found: list[PretrainedModel] = []
    for corpus, variants in settings.active_corpora().items():
        entry = settings.corpora[corpus]
        judges = PretrainedSettings(outside=entry.outside, **dict(settings.pretrained))
        found += [*named_models(judges.model_dump()), *quality_judges(judges, entry.data.source)]
        found += [model for variant in variants for model in starting_models(settings.params, variant, corpus)]
    return list(dict.fromkeys(found))


def fetch_all(settings: PipelineSettings) -> None:
    for model in wanted_models(settings):
        locate(model)
        print(f"{model.model} is in the Hugging Face cache.", flush=True)


if __name__ == "__main__":
    with exit_on_error(), naming_network_failures():
        fetch_all(check_project())
