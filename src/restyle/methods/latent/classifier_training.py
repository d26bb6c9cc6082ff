"""Training a classifier on the latents of a frozen auto-encoder, which are computed once."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor

from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.classifiers import LatentClassifier, SiameseClassifier, build_classifier
from restyle.methods.latent.losses import siamese_loss, style_losses
from restyle.methods.latent.settings import LatentClassifierSettings
from restyle.nn.devices import reseed
from restyle.nn.loop import Curve, Session, train
from restyle.store.corpus import Corpus


def draw_comparisons(similarities: Tensor, styles: Tensor, positives: int, negatives: int) -> tuple[Tensor, Tensor]:
    """From [batch, styles, pool], each row's own random picks: [batch, n] of its style, and [batch, m] of others."""
    (rows, count, pool), device = similarities.shape, similarities.device
    own = styles[:, None].expand(rows, positives)
    other = (styles[:, None] + torch.randint(1, count, (rows, negatives), device=device)) % count
    positive, negative = (
        similarities.flatten(1).gather(1, style * pool + torch.randint_like(style, pool)) for style in (own, other)
    )
    return positive, negative


class ClassifierTask:
    """`latents` and `dev` hold [sentences, size] for each style. A batch has equal numbers of each style."""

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
        """The score is the mean accuracy over the styles."""
        recalls = [(self.network(latents).argmax(1) == style).float().mean() for style, latents in enumerate(self.dev)]
        return {"score": 100 * torch.stack(recalls).mean().item()}

    def draw(self, count: int) -> Tensor:
        """Random training latents [styles, count, size]."""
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
