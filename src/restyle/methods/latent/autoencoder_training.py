"""Training an auto-encoder, with or without the contrastive terms."""

import random
from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor

from restyle.core.errors import RestyleError
from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.losses import contrastive_loss, reconstruction_loss
from restyle.methods.latent.settings import AutoencoderSettings
from restyle.nn.batching import LengthBatches, pad
from restyle.nn.devices import device_of, reseed
from restyle.nn.loop import Curve, Session, train
from restyle.store.corpus import Corpus
from restyle.text.bleu import self_bleu
from restyle.text.vocabulary import Vocabulary


class AutoencoderTask:
    """Reconstruction has the same batches with and without contrast. Retrieved pairs have batches of their own."""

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
        """The sentences to reconstruct, and for contrast the two sides of the retrieved pairs."""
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
        """The score is the BLEU of reconstruction."""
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
