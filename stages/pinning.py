"""Downloading a corpus's pretrained judges, and recording exactly which versions they are."""

from restyle.metrics.pins import pin
from restyle.metrics.quality_columns import quality_judges
from restyle.metrics.settings import PretrainedSettings
from restyle.quality.network import fetch
from restyle.store.atomic import write_json
from stage import Stage


def fetch_models(stage: Stage) -> None:
    outside, shared = stage.params.value(f"corpora.{stage.corpus}.outside"), stage.params.value("pretrained")
    pins = pin(PretrainedSettings(outside=outside, **shared))
    for judge in quality_judges(pins, stage.params.value(f"corpora.{stage.corpus}.data.source")):
        fetch(judge)
    write_json(stage.folder / "judges/pretrained.json", pins.model_dump())
