"""Rewrite the test sources with one trained model."""

from statistics import fmean

from compute import device
from models import open_model
from restyle.methods.nar.settings import InferenceSettings
from restyle.store.atomic import write_json, write_lines
from restyle.store.corpus import Benchmark, read_corpus_info, rewrite_examples
from stage import launch, running


def main(corpus: str, variant: str, seed: int) -> None:
    with running(corpus) as stage:
        inference = stage.params.section(InferenceSettings, "inference")
        model = open_model(stage.model(variant, seed), read_corpus_info(stage.text), device(stage), inference=inference)
        outputs = rewrite_examples(Benchmark.load(stage.test).examples, model.transfer)
        write_lines(stage.outputs(variant, seed), outputs)
        passes = fmean(map(model.passes, outputs)) if model.passes else None
        write_json(stage.decoding(variant, seed), {"passes": passes})


if __name__ == "__main__":
    launch(main)
