"""Pair each embedded sentence with the nearest one of another style."""

from restyle.methods.latent.embeddings import open_embeddings
from restyle.methods.latent.pairs import find_pairs, save_pairs
from restyle.methods.latent.settings import PairSettings
from restyle.store.atomic import write_json
from restyle.store.corpus import read_corpus_info
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        settings = stage.params.section(PairSettings, "latent.retrieval.pairs")
        embedded = open_embeddings(stage.folder / "embeddings", read_corpus_info(stage.text).styles)
        pairs, report = find_pairs(embedded, settings)
        save_pairs(pairs, stage.folder / "pairs" / "pairs.tsv")
        write_json(stage.folder / "retrieval.json", report)
        print(f"{corpus}: {report['kept']}% of {report['sentences']} sentences keep a pair; recall {report['recall']}%")


if __name__ == "__main__":
    launch(main)
