"""Rewrite the test sources with one trained model."""

from compute import device
from restyle.methods.nar.model import NarModel
from restyle.store.atomic import write_lines
from restyle.store.corpus import Benchmark, rewrite_examples
from stage import launch, running


def main(corpus: str, variant: str, seed: int) -> None:
    with running(corpus) as stage:
        model = NarModel.load(stage.model(variant, seed), device(stage))
        write_lines(stage.outputs(variant, seed), rewrite_examples(Benchmark.load(stage.test).examples, model.transfer))


if __name__ == "__main__":
    launch(main)
