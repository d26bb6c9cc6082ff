"""The terms of Ma and Li's objective. Each is a mean over a sentence's tokens, then over sentences."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from restyle.methods.nar.network import Encoded, StyleTransformer
from restyle.methods.nar.settings import NoiseSettings
from restyle.nn.classifier import Classifier
from restyle.nn.layers import sentence_losses
from restyle.text.vocabulary import END, MASK, PAD, SPECIALS, UNK, Vocabulary

_POOL_SIZE = 2**16


def foreign_words(lines: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Tensor:
    """For each style, a pool [styles, size] that holds each word as often as it is commoner in the other styles."""
    counts = torch.zeros(len(lines), len(vocabulary), dtype=torch.float64)
    for row, style in zip(counts, lines, strict=True):
        words = Counter(" ".join(style).split())
        row[len(SPECIALS) :] = torch.tensor([words[word] for word in vocabulary.words])
    rates = counts / counts.sum(1, keepdim=True).clamp(min=1)
    others = (rates.sum(0) - rates) / (len(lines) - 1)
    excess = (others - rates).clamp(min=0)
    excess[:, MASK] = 1e-12  # All that is left where two styles use the same words at the same rates.
    cumulative = excess.cumsum(1)
    return torch.searchsorted(cumulative, cumulative[:, -1:] * (torch.arange(_POOL_SIZE) + 0.5) / _POOL_SIZE)


def add_noise(tokens: Tensor, settings: NoiseSettings, foreign: Tensor) -> Tensor:
    """Swap some words of [batch, length] for `foreign` ones, blank some, and shuffle locally. END and padding stay."""
    device = tokens.device
    words = (tokens != PAD) & (tokens != END)
    swaps = foreign[torch.randint(len(foreign), tokens.shape, device=device)]
    tokens = torch.where(words & (torch.rand(tokens.shape, device=device) < settings.swap), swaps, tokens)
    # MASK, not UNK: the model must learn to fill a blank, and to leave an unknown word alone.
    tokens = tokens.masked_fill(words & (torch.rand(tokens.shape, device=device) < settings.blank), MASK)
    delays = torch.rand(tokens.shape, device=device) * words + ~words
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

    def style_loss(self, distributions: Tensor, real: Tensor, style: int, observed: Tensor | None = None) -> Tensor:
        """Eq. 4: -log p_ψ(style | y), with y as distributions [batch, length, vocabulary], padded where not `real`.

        Given `observed` [batch, length], y has those tokens, and the distributions only where they are MASK.
        """
        embeddings = distributions @ self.embeddings
        if observed is not None:
            embeddings = embeddings.where((observed == MASK)[..., None], self.embeddings[observed])
        logits = self.network.read_embeddings(embeddings, real)
        return -logits.float().log_softmax(-1)[:, style].mean()
