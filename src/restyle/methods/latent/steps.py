"""From a corpus to a latent model: retrieving pairs, the auto-encoder, and the classifier with its tuning on dev."""

import hashlib
from functools import partial

from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.autoencoder_training import train_autoencoder
from restyle.methods.latent.embeddings import embed_corpus, load_encoder, open_embeddings
from restyle.methods.latent.pairs import find_pairs, load_pairs, save_pairs
from restyle.methods.latent.settings import EmbeddingSettings, LatentSettings, PairSettings
from restyle.methods.latent.training import finish_latent
from restyle.nn.loop import write_curve
from restyle.steps.pieces import Pieces
from restyle.steps.run import Run, seconds_each
from restyle.store.atomic import write_json, write_lines
from restyle.store.corpus import read_corpus_info

_EPOCHS = 40
_FEWEST = 50
"""Sentences to embed, or to tune on, however little time there is."""


def embed(run: Run) -> None:
    settings, styles = run.params.section(EmbeddingSettings, "latent.retrieval.embedding"), [*run.tokens.train.values()]
    encoder, wanted = load_encoder(settings, run.device), settings.sentences or max(map(len, styles))
    count = run.affordable(wanted, _FEWEST, 1 / len(styles), partial(seconds_each, encoder, styles[0]))
    sized, pieces = settings.model_copy(update={"sentences": count}), Pieces(run.checkpoint("embeddings"))
    embed_corpus(run.tokens, sized, encoder, run.folder / "embeddings", pieces)


def retrieve(run: Run) -> None:
    settings = run.params.section(PairSettings, "latent.retrieval.pairs")
    embedded = open_embeddings(run.folder / "embeddings", read_corpus_info(run.folder / "text").styles)
    pairs, report = find_pairs(embedded, settings.model_copy(update={"threshold": -1} if run.rehearsal else {}))
    save_pairs(pairs, run.folder / "pairs" / "pairs.tsv")
    write_json(run.folder / "retrieval.json", report)


def fit_autoencoder(run: Run) -> None:
    settings, output = run.settings(LatentSettings).autoencoder, run.path("{dir}/autoencoders/{name}")
    pairs = load_pairs(run.folder / "pairs" / "pairs.tsv") if settings.contrastive else []
    session = run.session(output, settings.train, _EPOCHS)
    autoencoder, curve = train_autoencoder(run.tokens, settings, seed=run.seed, session=session, pairs=pairs)
    autoencoder.save(output)
    run.save_curve(f"autoencoder-{run.name}", curve)


def train(run: Run) -> None:
    settings, corpus = run.settings(LatentSettings), run.tokens
    autoencoder, editing = (
        Autoencoder.load(run.path("{dir}/autoencoders/{owner}-s{seed}"), run.device),
        settings.editing,
    )
    # Tuning decodes each dev sentence about once for each step at each rate and confidence.
    decodings = len(editing.rates) * (1 + len(editing.other_confidences)) * max(editing.steps)
    trial = partial(seconds_each, autoencoder.reconstruct, corpus.words("dev")[0])
    count = run.affordable(settings.selection.sentences, _FEWEST, 0.6 / decodings, trial)
    settings = settings.model_copy(update={"selection": settings.selection.model_copy(update={"sentences": count})})
    session, selector = run.session(run.model, settings.classifier.loop, _EPOCHS, 0.4), run.classifier("selector")
    model, curve, points = finish_latent(
        corpus, settings, autoencoder, selector=selector, seed=run.seed, session=session
    )
    model.save(run.model)
    run.save_curve(run.name, curve)
    write_curve(run.path("{dir}/tuning/{name}.csv"), [point.model_dump() for point in points])
    sums = (hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(run.model.iterdir()))
    write_lines(run.path("{dir}/latent-sums/{name}"), sums)
