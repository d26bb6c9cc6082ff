"""Train the fastText judge of style."""

from restyle.metrics.fasttext_models import train_fasttext
from restyle.metrics.settings import FastTextSettings
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        settings = stage.params.section(FastTextSettings, "judges.fasttext")
        train_fasttext(Corpus.load(stage.text), settings, stage.judges / "fasttext.bin")


if __name__ == "__main__":
    launch(main)
