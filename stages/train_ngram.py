"""Estimate the n-gram language model that judges fluency."""

from restyle.metrics.settings import NgramSettings
from restyle.ngram.kneser_ney import write_arpa
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        order = stage.params.section(NgramSettings, "judges.ngram").order
        sentences = (line.split() for lines in Corpus.load(stage.text).train.values() for line in lines)
        write_arpa(sentences, order, stage.judges / "ngram.arpa")


if __name__ == "__main__":
    launch(main)
