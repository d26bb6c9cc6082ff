"""The conditional masked language model of Ma and Li's section 3.4: which slots are hidden, and how they score."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from restyle.nn.layers import lengths_of, within
from restyle.text.vocabulary import MASK


class Likelihoods(NamedTuple):
    """Each sentence's log-probability [batch], and the number of slots that it is the sum of."""

    sum: Tensor
    slots: Tensor

    @property
    def mean(self) -> Tensor:
        return self.sum / self.slots.clamp(min=1)


def slot_likelihoods(logits: Tensor, tokens: Tensor, predicted: Tensor) -> Likelihoods:
    """log p of `tokens` [batch, length] at the `predicted` slots. At the masked ones, its negative is Eq. 7."""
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
