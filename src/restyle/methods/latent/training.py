"""Training the auto-encoder, with or without the contrastive terms, and then a classifier on its frozen latents."""

import random
from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor

from restyle.core.errors import RestyleError
from restyle.core.vocabulary import Vocabulary
from restyle.data.corpus import Corpus
from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.editing import LatentClassifier, SiameseClassifier, build_classifier
from restyle.methods.latent.losses import contrastive_loss, reconstruction_loss, siamese_loss, style_losses
from restyle.methods.latent.settings import AutoencoderSettings, LatentClassifierSettings
from restyle.nn.batching import LengthBatches, pad
from restyle.nn.devices import device_of, reseed
from restyle.nn.loop import Curve, Session, train
from restyle.text.bleu import self_bleu


class AutoencoderTask:
    """The auto-encoder's task. Retrieved pairs have their own batches, so contrast leaves the others as they are."""

    def __init__(self, autoencoder: Autoencoder, corpus: Corpus, pairs: Sequence[tuple[str, str]], seed: int) -> None:
        self.autoencoder, self.network, self.settings = autoencoder, autoencoder.network, autoencoder.settings
        encode, dev = autoencoder.vocabulary.encode, list(chain(*corpus.words("dev")))
        self.dev = random.Random(0).sample(dev, min(self.settings.dev_sentences, len(dev)))
        self.rows = [encode(words) for words in chain(*corpus.words())]
        self.batches = LengthBatches([len(row) for row in self.rows], self.settings.train.batch_size, (seed, 0))
        self.anchors, self.partners = ([encode(pair[side].split()) for pair in pairs] for side in (0, 1))
        lengths = [len(row) for row in self.anchors]
        self.pair_batches = LengthBatches(lengths, self.settings.contrast.batch_size, (seed, 1))

    def losses(self, step: int) -> dict[str, Tensor]:
        return self.losses_of(*self.inputs(step))

    def inputs(self, step: int) -> tuple[Tensor, ...]:
        """Return the sentences to reconstruct, and for contrast the two sides of the retrieved pairs."""
        sides = (self.anchors, self.partners) if self.settings.contrastive else ()
        pairs = [self._tokens(side, self.pair_batches[step]) for side in sides]
        return self._tokens(self.rows, self.batches[step]), *pairs

    def losses_of(self, tokens: Tensor, *pairs: Tensor) -> dict[str, Tensor]:
        """Eq. 9 and 10: L_rec + λ·(L_diff + L_same)."""
        network, contrast = self.network, self.settings.contrast
        latents = network.encode(tokens)
        logits = network.read_target(self._blurred(latents), tokens)
        losses = {"reconstruction": reconstruction_loss(logits, tokens, self.settings.label_smoothing)}
        if pairs:
            views = {
                "diff": [network.encode(side) for side in pairs],
                "same": [latents[: contrast.batch_size], network.encode(tokens[: contrast.batch_size])],
            }
            for name, (ours, theirs) in views.items():
                losses[name] = contrast.weight * contrastive_loss(
                    ours, theirs, contrast.temperature, contrast.reduction
                )
        return losses

    def evaluate(self) -> dict[str, float]:
        """Measure dev. The score is the BLEU of reconstruction."""
        outputs = [" ".join(words) for words in self.autoencoder.reconstruct(self.dev)]
        return {"score": self_bleu(outputs, [" ".join(words) for words in self.dev])}

    def _blurred(self, latents: Tensor) -> Tensor:
        if not self.settings.noise:
            return latents
        return latents + self.settings.noise * latents.detach().std(0, correction=0) * torch.randn_like(latents)

    def _tokens(self, rows: list[list[int]], batch: list[int]) -> Tensor:
        return pad([rows[row] for row in batch], device_of(self.network))


def train_autoencoder(
    corpus: Corpus, settings: AutoencoderSettings, *, seed: int, session: Session, pairs: Sequence[tuple[str, str]] = ()
) -> tuple[Autoencoder, Curve]:
    """Keep the weights that reconstruct dev best. A contrastive auto-encoder needs retrieved `pairs` of lines."""
    if settings.contrastive and len(pairs) < 2:
        raise RestyleError(
            f"A contrastive auto-encoder needs at least 2 retrieved pairs, and has {len(pairs)}. "
            "Lower latent.retrieval.pairs.threshold."
        )
    reseed(session.device, seed)
    autoencoder = Autoencoder(corpus.info, settings, Vocabulary.build(chain(*corpus.words()), settings.vocabulary))
    autoencoder.network.to(session.device)
    return autoencoder, train(AutoencoderTask(autoencoder, corpus, pairs, seed), settings.train, seed, session)


def draw_comparisons(similarities: Tensor, styles: Tensor, positives: int, negatives: int) -> tuple[Tensor, Tensor]:
    """Draw each row's own picks from [batch, styles, pool]: [batch, n] of its style, and [batch, m] of others."""
    (rows, count, pool), device = similarities.shape, similarities.device
    own = styles[:, None].expand(rows, positives)
    other = (styles[:, None] + torch.randint(1, count, (rows, negatives), device=device)) % count
    positive, negative = (
        similarities.flatten(1).gather(1, style * pool + torch.randint_like(style, pool)) for style in (own, other)
    )
    return positive, negative


class ClassifierTask:
    """The classifier's task, on `latents` and `dev` [sentences, size] by style. A batch has as many of each."""

    def __init__(
        self,
        network: LatentClassifier,
        settings: LatentClassifierSettings,
        latents: Sequence[Tensor],
        dev: Sequence[Tensor],
    ) -> None:
        self.network, self.latents, self.dev = network, latents, dev
        self.train = settings.loop
        self.noise = settings.noise * torch.cat(list(latents)).std(0)

    def losses(self, step: int) -> dict[str, Tensor]:
        """Eq. 2 for the MLP, and Eq. 13 for the siamese classifier."""
        share = -(-self.train.batch_size // len(self.latents))
        batch = self.draw(share).flatten(0, 1)
        batch = batch + self.noise * torch.randn_like(batch)
        styles = torch.arange(len(batch), device=batch.device) // share
        if not isinstance(self.network, SiameseClassifier):
            return {"style": style_losses(self.network(batch), styles).mean()}
        # Rows pick their references from one pool, so that a step extracts two batches and not 1 + n + m.
        settings = self.network.settings
        similarities = self.network.similarities(batch, self.draw(max(share, settings.positives, settings.negatives)))
        positive, negative = draw_comparisons(similarities, styles, settings.positives, settings.negatives)
        return {"siamese": siamese_loss(positive, negative, settings.temperature)}

    def evaluate(self) -> dict[str, float]:
        """Measure dev. The score is the mean accuracy over the styles."""
        recalls = [(self.network(latents).argmax(1) == style).float().mean() for style, latents in enumerate(self.dev)]
        return {"score": 100 * torch.stack(recalls).mean().item()}

    def draw(self, count: int) -> Tensor:
        """Draw random training latents [styles, count, size]."""
        return torch.stack([rows[torch.randint(len(rows), (count,), device=rows.device)] for rows in self.latents])


def train_latent_classifier(
    corpus: Corpus, autoencoder: Autoencoder, settings: LatentClassifierSettings, *, seed: int, session: Session
) -> tuple[LatentClassifier, Curve]:
    """Keep the weights that do best on dev. `autoencoder` must be on the session's device."""
    rng = random.Random(seed)
    latents = [
        autoencoder.encode(rng.sample(sentences, min(settings.sentences or len(sentences), len(sentences))))
        for sentences in corpus.words()
    ]
    reseed(session.device, seed)
    network = build_classifier(settings, autoencoder.settings.network.latent_size, len(latents)).to(session.device)
    task = ClassifierTask(network, settings, latents, [autoencoder.encode(style) for style in corpus.words("dev")])
    if isinstance(network, SiameseClassifier):
        network.references.copy_(task.draw(network.references.shape[1]))
    return network, train(task, task.train, seed, session)
