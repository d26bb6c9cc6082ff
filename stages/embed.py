"""Embed the training text with Sentence-BERT."""

from compute import device
from restyle.methods.latent.embeddings import embed_corpus, load_encoder
from restyle.methods.latent.settings import EmbeddingSettings
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        settings = stage.params.section(EmbeddingSettings, "latent.retrieval.embedding")
        embed_corpus(
            Corpus.load(stage.text), settings, load_encoder(settings, device(stage)), stage.folder / "embeddings"
        )


if __name__ == "__main__":
    launch(main)
