"""Download a corpus's pretrained judges, and record exactly which versions they are."""

from restyle.metrics.pins import pin
from restyle.metrics.settings import PretrainedSettings
from restyle.store.atomic import write_json
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        outside, shared = stage.params.value(f"corpora.{corpus}.outside"), stage.params.value("pretrained")
        write_json(stage.judges / "pretrained.json", pin(PretrainedSettings(outside=outside, **shared)).model_dump())


if __name__ == "__main__":
    launch(main)
