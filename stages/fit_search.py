"""Fit the search teacher's language models, classifier, vectors and fillers."""

from restyle.methods.edit.settings import SearchSettings
from restyle.methods.edit.teacher import fit_teacher
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str, variant: str, seed: int) -> None:
    with running(corpus) as stage:
        fit_teacher(
            Corpus.load(stage.text), stage.params.variant(SearchSettings, variant, corpus), stage.model(variant, seed)
        )


if __name__ == "__main__":
    launch(main)
