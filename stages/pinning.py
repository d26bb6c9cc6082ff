"""Downloading a corpus's pretrained judges, and recording exactly which versions they are."""

from restyle.core.params import overlay
from restyle.core.storage import write_json
from restyle.metrics.quality.columns import quality_judges
from restyle.metrics.settings import PretrainedSettings
from restyle.nn.hub import exact_revision, locate
from stage import Stage

_ADVICE = "In params.yaml, a judge's `model` can be a local folder, and a judge can be null to leave its column blank."


def fetch_models(stage: Stage) -> None:
    outside, shared = stage.params.value(f"corpora.{stage.corpus}.outside"), stage.params.value("pretrained")
    judges = PretrainedSettings(outside=outside, **shared)
    revisions = {role: {"revision": exact_revision(model, _ADVICE)} for role, model in judges if model}
    for judge in quality_judges(judges, stage.params.value(f"corpora.{stage.corpus}.data.source")):
        locate(judge)
    write_json(stage.folder / "judges/pretrained.json", overlay(judges.model_dump(), revisions))
