"""The steps from a corpus to a latent model: retrieval, the auto-encoder, the classifier, and tuning edits on dev."""

import hashlib
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from restyle.core.storage import write_json, write_lines
from restyle.data.corpus import Corpus, read_corpus_info
from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.model import LatentEditor, LatentModel, Point, Tuning, remembering
from restyle.methods.latent.retrieval import (
    embed_corpus,
    find_pairs,
    load_encoder,
    load_retrieved,
    open_embeddings,
    save_retrieved,
)
from restyle.methods.latent.settings import EmbeddingSettings, LatentSettings, PairSettings
from restyle.methods.latent.training import train_autoencoder, train_latent_classifier
from restyle.methods.run import ResumableWork, Run, seconds_each
from restyle.nn.classifier import Classifier
from restyle.nn.loop import Curve, Session, write_curve
from restyle.nn.selection import DevSelection, selection_score


def measure_points(editor: LatentEditor, selection: DevSelection) -> list[Point]:
    """Measure no edit, and then every rate with every limit on the steps, at every confidence."""
    editor, editing, points = remembering(editor), editor.settings.editing, list[Point]()
    for confidence in [editing.confidence, *(editing.other_confidences if editing.stop != "never" else [])]:
        ways = [*([] if points else [(0.0, 0)]), *product(editing.rates, editing.steps)]
        for (rate, steps), outputs in editor.with_confidence(confidence).rewrite_at(selection.examples, ways).items():
            measured = _measure(selection, outputs)
            figures = {name: measured[name] for name in ("acc", "self_bleu")}
            points.append(Point(rate=rate, steps=steps, confidence=confidence, **figures))
    return points


def _measure(selection: DevSelection, outputs: list[str]) -> dict[str, float]:
    targets = [example.to for example in selection.examples]
    return selection.measure(lambda _, to: [line for line, its in zip(outputs, targets, strict=True) if its == to])


def choose(points: Sequence[Point], wanted_accuracy: float) -> Tuning:
    """Keep the first point, which is no edit, and those that none beats on both measures. The best is the default."""
    unedited, *edited = points
    front: list[Point] = []
    for point in sorted(edited, key=lambda point: (-point.acc, -point.self_bleu, point.steps)):
        if point.acc > unedited.acc and (not front or point.self_bleu > front[-1].self_bleu):
            front.append(point)
    curve = [unedited, *reversed(front)]
    scores = [selection_score(point.acc, point.self_bleu, wanted_accuracy) for point in curve]
    return Tuning(curve=curve, strength=scores.index(max(scores)) / max(1, len(front)))


class Finished(NamedTuple):
    model: LatentModel
    curve: Curve
    """This is the curve of the classifier's training."""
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


_EPOCHS = 40
_FEWEST = 50
"""However little time there is, this many sentences are embedded, and as many tuned on."""


def embed(run: Run) -> None:
    settings, styles = run.params.section(EmbeddingSettings, "latent.retrieval.embedding"), [*run.tokens.train.values()]
    encoder, wanted = load_encoder(settings, run.device), settings.sentences or max(map(len, styles))
    count = run.affordable(wanted, _FEWEST, 1 / len(styles), partial(seconds_each, encoder, styles[0]))
    sized, saved = settings.model_copy(update={"sentences": count}), ResumableWork(run.checkpoint("embeddings"))
    embed_corpus(run.tokens, sized, encoder, run.folder / "embeddings", saved)


def retrieve(run: Run) -> None:
    settings = run.params.section(PairSettings, "latent.retrieval.pairs")
    embedded = open_embeddings(run.folder / "embeddings", read_corpus_info(run.folder / "text").styles)
    pairs, report = find_pairs(embedded, settings)
    save_retrieved(pairs, run.folder / "pairs" / "pairs.tsv")
    write_json(run.folder / "retrieval.json", report)


def fit_autoencoder(run: Run) -> None:
    settings, output = run.settings(LatentSettings).autoencoder, run.path("{dir}/autoencoders/{name}")
    pairs = load_retrieved(run.folder / "pairs" / "pairs.tsv") if settings.contrastive else []
    session = run.session(f"autoencoder-{run.name}", settings.train, _EPOCHS)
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
    session, selector = run.session(run.name, settings.classifier.loop, _EPOCHS, 0.4), run.classifier("selector")
    model, curve, points = finish_latent(
        corpus, settings, autoencoder, selector=selector, seed=run.seed, session=session
    )
    model.save(run.model)
    run.save_curve(run.name, curve)
    write_curve(run.path("{dir}/tuning/{name}.csv"), [point.model_dump() for point in points])
    sums = (hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(run.model.iterdir()))
    write_lines(run.path("{dir}/latent-sums/{name}"), sums)
