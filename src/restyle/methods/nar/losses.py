"""The terms of Ma and Li's objective. Each is a mean over a sentence's tokens, then over sentences."""

import torch
from torch import Tensor

from restyle.methods.nar.network import Encoded, StyleTransformer
from restyle.methods.nar.settings import NoiseSettings
from restyle.nn.classifier import Classifier
from restyle.nn.layers import sentence_losses
from restyle.text.vocabulary import END, MASK, PAD, UNK, Vocabulary


def add_noise(tokens: Tensor, settings: NoiseSettings) -> Tensor:
    """Blank some words of [batch, length] and shuffle them locally. END and padding stay where they are."""
    device = tokens.device
    words = (tokens != PAD) & (tokens != END)
    noisy = words & (torch.rand(len(tokens), 1, device=device) < settings.share)
    # MASK, not UNK: the model must learn to fill a blank, and to leave an unknown word alone.
    tokens = tokens.masked_fill(noisy & (torch.rand(tokens.shape, device=device) < settings.blank), MASK)
    delays = torch.rand(tokens.shape, device=device) * noisy + ~words
    order = torch.arange(tokens.shape[1], device=device) + delays * settings.shuffle_window
    return tokens.gather(1, order.argsort(dim=1, stable=True))


def reconstruction_loss(network: StyleTransformer, source: Encoded, style: int, target: Tensor) -> Tensor:
    """-log p(target | source, style), for a target [batch, length].

    This is Eq. 2 from a noisy copy of the target, Eq. 3 from its transfer, and Eq. 5 toward the teacher's output.
    """
    return sentence_losses(network.logits(network.read_target(source, style, target), style), target).mean()


class Guide:
    """The frozen classifier p_ψ, reading distributions over a transfer model's vocabulary."""

    def __init__(self, classifier: Classifier, vocabulary: Vocabulary) -> None:
        self.network = classifier.network.eval().requires_grad_(False)
        rows = [PAD, UNK, END, UNK, *map(classifier.vocabulary.index, vocabulary.words)]
        self.embeddings = self.network.embedding.weight[rows]

    def style_loss(self, distributions: Tensor, real: Tensor, style: int) -> Tensor:
        """Eq. 4: -log p_ψ(style | y), with y as distributions [batch, length, vocabulary], padded where not `real`."""
        logits = self.network.read_embeddings(distributions @ self.embeddings, real)
        return -logits.float().log_softmax(-1)[:, style].mean()
