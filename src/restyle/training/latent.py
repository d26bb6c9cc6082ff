"""Training one of Fan et al.'s variants, with every part that cannot be cut short sized to the time."""

import time
from pathlib import Path

from restyle.core.schema import overlay
from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.autoencoder_training import train_autoencoder
from restyle.methods.latent.embeddings import embed_corpus, load_encoder, open_embeddings
from restyle.methods.latent.pairs import find_pairs
from restyle.methods.latent.settings import LatentSettings, RetrievalSettings
from restyle.methods.latent.training import finish_latent
from restyle.training.budget import Budget
from restyle.training.job import Job

_EPOCHS = 40
_FEWEST = 50
"""Sentences to embed, or to tune on, however little time there is."""


def train_latent(job: Job, variant: str, budget: Budget) -> Path:
    settings, selector = job.recipe.settings(LatentSettings, variant), job.classifier("selector", budget)
    if not (saved := job.folder / "autoencoder").exists():
        pairs = _pairs(job, settings.retrieval, budget.share(0.2)) if settings.autoencoder.contrastive else []
        session = job.session("autoencoder", budget.share(0.85), settings.autoencoder.train, _EPOCHS)
        train_autoencoder(job.corpus, settings.autoencoder, seed=job.seed, session=session, pairs=pairs)[0].save(saved)
    autoencoder = Autoencoder.load(saved, job.device)

    # Tuning decodes each dev sentence about once for each step at each rate and confidence.
    trial, started = job.corpus.words("dev")[0][:_FEWEST], time.monotonic()
    autoencoder.reconstruct(trial)
    paths = len(settings.editing.rates) * (1 + len(settings.editing.other_confidences))
    seconds = (time.monotonic() - started) / len(trial) * paths * max(settings.editing.steps)
    sentences = min(settings.selection.sentences, max(_FEWEST, int(budget.share(0.6).left() / seconds)))
    settings = LatentSettings(**overlay(settings.model_dump(), {"selection": {"sentences": sentences}}))
    loop = getattr(settings.classifier, settings.classifier.kind).train
    session = job.session("classifier", budget.share(0.4), loop, _EPOCHS)
    finished = finish_latent(job.corpus, settings, autoencoder, selector=selector, seed=job.seed, session=session)
    finished.model.save(job.folder / variant)
    return job.folder / variant


def _pairs(job: Job, settings: RetrievalSettings, budget: Budget) -> list[tuple[str, str]]:
    styles = job.corpus.info.styles
    if not (folder := job.folder / "embeddings").exists():
        encoder = load_encoder(settings.embedding, job.device)
        trial, started = job.corpus.train[styles[0]][:_FEWEST], time.monotonic()
        encoder(trial)
        affordable = max(_FEWEST, int(budget.left() * len(trial) / (time.monotonic() - started) / len(styles)))
        sentences = min(affordable, settings.embedding.sentences or affordable)
        embed_corpus(job.corpus, settings.embedding.model_copy(update={"sentences": sentences}), encoder, folder)
    return find_pairs(open_embeddings(folder, styles), settings.pairs).pairs
