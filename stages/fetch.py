"""Download and verify a corpus's files."""

from restyle.corpora.catalogue import fetch_corpus
from restyle.corpora.settings import DataSettings
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        fetch_corpus(stage.params.section(DataSettings, f"corpora.{corpus}.data").root, stage.raw)


if __name__ == "__main__":
    launch(main)
