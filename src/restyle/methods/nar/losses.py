"""The terms of Ma and Li's objective, with the masks of section 3.4 and the contrastive term of section 3.3.

Each is a mean over a sentence's tokens, and then over sentences.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from restyle.core.vocabulary import END, MASK, PAD, UNK, Vocabulary
from restyle.methods.nar.decoding import parallel_tokens
from restyle.methods.nar.network import Encoded, StyleTransformer
from restyle.methods.nar.settings import ContrastSettings
from restyle.nn.classifier import Classifier
from restyle.nn.layers import lengths_of, sentence_losses, within


class Likelihoods(NamedTuple):
    """Each sentence's log-probability [batch], and the number of slots that it is the sum of."""

    sum: Tensor
    slots: Tensor

    @property
    def mean(self) -> Tensor:
        return self.sum / self.slots.clamp(min=1)


def slot_likelihoods(logits: Tensor, tokens: Tensor, predicted: Tensor) -> Likelihoods:
    """Return log p of `tokens` [batch, length] at the `predicted` slots. At masked ones, its negative is Eq. 7."""
    losses = functional.cross_entropy(logits.flatten(0, 1), tokens.flatten(), reduction="none").view_as(tokens)
    return Likelihoods(-(losses * predicted).sum(1), predicted.sum(1))


def mask_some(tokens: Tensor) -> Tensor:
    """Mask n of the T words in each row of [batch, length], for an n drawn evenly from 1 to T. END stays."""
    counts = lengths_of(tokens) - 1
    words = within(counts, tokens.shape[1])
    ranks = (torch.rand(tokens.shape, device=tokens.device) + ~words).argsort(1).argsort(1)
    return tokens.masked_fill(
        words & (ranks <= torch.rand(len(tokens), 1, device=tokens.device) * counts[:, None]), MASK
    )


def mask_each(tokens: Tensor, chance: float) -> Tensor:
    """Mask each word of [batch, length] with the given chance. END stays."""
    words = within(lengths_of(tokens) - 1, tokens.shape[1])
    return tokens.masked_fill(words & (torch.rand(tokens.shape, device=tokens.device) < chance), MASK)


def reconstruction_loss(network: StyleTransformer, source: Encoded, style: int, target: Tensor) -> Tensor:
    """Return -log p(target | source, style), for a target [batch, length].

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


def hinge_loss(positive: Likelihoods, negative: Likelihoods, settings: ContrastSettings) -> Tensor:
    """Eq. 6, for each sentence: max(log p(ỹ*) + η − log p(ỹ), 0) − w·log p(ỹ*)."""
    wanted, shorter = (part.mean if settings.score == "mean" else part.sum for part in (positive, negative))
    return (shorter + settings.margin - wanted).relu() - settings.anchor_weight * shorter


def slots_less_one(tokens: Tensor) -> Tensor:
    """Return the slots [batch, length − 1] left when each row of [batch, length] loses a random word. END stays."""
    dropped = (torch.rand(len(tokens), 1, device=tokens.device) * (lengths_of(tokens)[:, None] - 1)).long()
    slots = torch.arange(tokens.shape[1] - 1, device=tokens.device)
    return slots + (slots >= dropped)


def contrastive_loss(
    network: StyleTransformer,
    source: Encoded,
    style: int,
    inputs: Tensor,
    predicted: Tensor,
    positive: Likelihoods,
    settings: ContrastSettings,
) -> Tensor:
    """Eq. 6, where ỹ* is what the model writes when one slot of the positive's `inputs` [batch, length] is dropped."""
    if inputs.shape[1] < 3:
        return positive.sum.new_zeros(())
    slots, lengths = slots_less_one(inputs), lengths_of(inputs) - 1
    logits = network.logits(network.decode_slots(source, style, inputs.gather(1, slots)), style)
    negative = slot_likelihoods(logits, parallel_tokens(logits, source, lengths), predicted.gather(1, slots))
    # There is no negative where the only word went, or the only mask.
    counted = (lengths > 1) & (negative.slots > 0)
    return (hinge_loss(positive, negative, settings) * counted).sum() / counted.sum().clamp(min=1)
