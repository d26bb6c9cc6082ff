"""From a corpus to a finished model."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.autoencoder_training import train_autoencoder
from restyle.methods.latent.classifier_training import train_latent_classifier
from restyle.methods.latent.embeddings import Encoder, embed_corpus, load_encoder, open_embeddings
from restyle.methods.latent.model import LatentEditor, LatentModel, Point
from restyle.methods.latent.pairs import find_pairs
from restyle.methods.latent.settings import LatentSettings, RetrievalSettings
from restyle.methods.latent.tuning import choose, measure_points
from restyle.nn.classifier import Classifier
from restyle.nn.loop import Curve, Session
from restyle.nn.selection import DevSelection
from restyle.store.corpus import Corpus


class Finished(NamedTuple):
    model: LatentModel
    curve: Curve
    """Of the classifier's training."""
    points: list[Point]
    """All that were tried on dev."""


def finish_latent(
    corpus: Corpus,
    settings: LatentSettings,
    autoencoder: Autoencoder,
    *,
    selector: Classifier,
    seed: int,
    session: Session,
) -> Finished:
    """Train a variant's classifier on a trained auto-encoder, and choose its rate and steps on dev."""
    classifier, curve = train_latent_classifier(corpus, autoencoder, settings.classifier, seed=seed, session=session)
    editor = LatentEditor(settings.model_copy(update={"autoencoder": autoencoder.settings}), autoencoder, classifier)
    points = measure_points(editor, DevSelection(selector, corpus.dev_examples, settings.selection))
    return Finished(LatentModel(editor, choose(points, settings.selection.accuracy)), curve, points)


def train_latent(
    corpus: Corpus,
    settings: LatentSettings,
    *,
    selector: Classifier,
    seed: int,
    session: Session,
    encoder: Encoder | None = None,
) -> LatentModel:
    """All of a variant's stages in one call. `encoder` stands in for the sentence-transformers model.

    The session's checkpoint is the auto-encoder's, which takes nearly all the time.
    """
    pairs = []
    if settings.autoencoder.contrastive:
        encoder = encoder or load_encoder(settings.retrieval.embedding, session.device)
        pairs = _retrieve(corpus, settings.retrieval, encoder)
    autoencoder, _ = train_autoencoder(corpus, settings.autoencoder, seed=seed, session=session, pairs=pairs)
    session = replace(session, checkpoint=None, label=f"{session.label} classifier")
    return finish_latent(corpus, settings, autoencoder, selector=selector, seed=seed, session=session).model


def _retrieve(corpus: Corpus, settings: RetrievalSettings, encoder: Encoder) -> list[tuple[str, str]]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "embeddings")
        embed_corpus(corpus, settings.embedding, encoder, path)
        return find_pairs(open_embeddings(path, corpus.info.styles), settings.pairs).pairs
