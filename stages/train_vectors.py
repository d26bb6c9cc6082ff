"""Train the word vectors of the word mover's distance."""

from restyle.metrics.fasttext_models import train_vectors
from restyle.metrics.settings import VectorSettings
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        settings = stage.params.section(VectorSettings, "judges.vectors")
        train_vectors(Corpus.load(stage.text), settings).save(stage.judges / "vectors")


if __name__ == "__main__":
    launch(main)
