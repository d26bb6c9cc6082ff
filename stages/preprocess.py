"""Normalise a corpus, filter out leaks, and set its test half apart."""

from restyle.corpora.catalogue import read_corpus
from restyle.corpora.prepare import prepare
from restyle.corpora.settings import DataSettings
from restyle.store.atomic import write_json
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        prepared = prepare(read_corpus(stage.params.section(DataSettings, f"corpora.{corpus}.data").root, stage.raw))
        prepared.corpus.save(stage.text)
        prepared.benchmark.save(stage.test)
        write_json(stage.folder / "counts.json", prepared.counts)
        print(f"{corpus}:", ", ".join(f"{name} {count}" for name, count in prepared.counts.items()))


if __name__ == "__main__":
    launch(main)
