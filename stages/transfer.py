"""Rewrite the test sources with one trained model."""

from compute import device
from models import open_model
from restyle.store.atomic import write_lines
from restyle.store.corpus import Benchmark, read_corpus_info, rewrite_examples
from stage import launch, running


def main(corpus: str, variant: str, seed: int) -> None:
    with running(corpus) as stage:
        transfer = open_model(stage.model(variant, seed), read_corpus_info(stage.text), device(stage))
        write_lines(stage.outputs(variant, seed), rewrite_examples(Benchmark.load(stage.test).examples, transfer))


if __name__ == "__main__":
    launch(main)
