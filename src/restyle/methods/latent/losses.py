"""The terms of Fan et al.'s objectives."""

from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

from restyle.core.vocabulary import PAD


def reconstruction_loss(logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """Eq. 4: -log p(x | z), as a mean over real tokens, for [batch, length, vocabulary] and [batch, length]."""
    return functional.cross_entropy(logits.flatten(0, 1), target.flatten(), ignore_index=PAD, label_smoothing=smoothing)


def contrastive_loss(
    anchors: Tensor, partners: Tensor, temperature: float, reduction: Literal["mean", "sum"]
) -> Tensor:
    """Eq. 1, which is Eq. 5 and 6 for retrieved partners, and Eq. 7 and 8 for dropout ones.

    Both are [pairs, size]. Each anchor must pick its own partner out of all the partners.
    """
    logits = cosines(anchors, partners) / temperature
    return functional.cross_entropy(logits, torch.arange(len(anchors), device=anchors.device), reduction=reduction)


def cosines(left: Tensor, right: Tensor) -> Tensor:
    """Return the cosines [rows, columns] between [rows, size] and [columns, size]."""
    return functional.normalize(left.float(), dim=-1) @ functional.normalize(right.float(), dim=-1).T


def style_losses(logits: Tensor, styles: Tensor) -> Tensor:
    """Eq. 2 with a one-hot target: -log p(style | z), from [batch, styles] and [batch] to [batch].

    It is computed from the other styles' margins, so that its gradient keeps its direction where p rounds to 1.
    """
    return functional.softplus(-log_odds(logits, styles))


def log_odds(logits: Tensor, styles: Tensor) -> Tensor:
    """Return log p / (1 − p) of each row's style [batch], from logits [batch, styles] and styles [batch]."""
    logits, column = logits.float(), styles[:, None]
    return logits.gather(1, column)[:, 0] - logits.scatter(1, column, -torch.inf).logsumexp(1)


def siamese_loss(positive: Tensor, negative: Tensor, temperature: float) -> Tensor:
    """Eq. 12 and 13, as a mean over the batch, from Eq. 11's similarities [batch, n] and [batch, m].

    Each positive competes with all the negatives, and not with the other positives.
    """
    rivals = (negative.float() / temperature).logsumexp(1, keepdim=True)
    return functional.softplus(rivals - positive / temperature).sum(1).mean()


def direction_losses(positive: Tensor, negative: Tensor) -> Tensor:
    """Eq. 14, from similarities to the target style's references [batch, n] and the others' [batch, m], to [batch]."""
    return negative.sum(1) - positive.sum(1)
