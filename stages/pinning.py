"""Downloading a corpus's pretrained judges, and recording exactly which versions they are."""

from restyle.metrics.pins import pin
from restyle.metrics.settings import PretrainedSettings
from restyle.store.atomic import write_json
from stage import Stage


def fetch_models(stage: Stage) -> None:
    outside, shared = stage.params.value(f"corpora.{stage.corpus}.outside"), stage.params.value("pretrained")
    write_json(stage.folder / "judges/pretrained.json", pin(PretrainedSettings(outside=outside, **shared)).model_dump())
