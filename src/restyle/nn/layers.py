"""Attention, positions and token losses."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.text.vocabulary import PAD


class Memory(NamedTuple):
    """What attention reads: keys and values, each [batch, heads, length, head width]."""

    keys: Tensor
    values: Tensor


class Attention(nn.Module):
    """Multi-head attention, in two calls, so that keys and values can be computed once and read many times."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))

    def remember(self, keys: Tensor, values: Tensor) -> Memory:
        """Project `keys` and `values`, each [batch, length, width]."""
        return Memory(self._split(self.key(keys)), self._split(self.value(values)))

    def forward(self, queries: Tensor, memory: Memory, allowed: Tensor | None) -> Tensor:
        """`allowed` broadcasts to [batch, 1, queries, keys]. Queries and keys may have a batch of 1, shared by all."""
        rows = memory.values.shape[0]  # len() would fix the batch size in an ONNX export.
        query, keys = (part.expand(rows, -1, -1, -1) for part in (self._split(self.query(queries)), memory.keys))
        mixed = functional.scaled_dot_product_attention(query, keys, memory.values, allowed)
        return self.output(mixed.transpose(1, 2).flatten(2))

    def _split(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2)


def feed_forward(width: int, hidden: int) -> nn.Sequential:
    """The position-wise ReLU network of a Transformer layer."""
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width))


def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    """Position encodings [length, width]: all the sines, then all the cosines."""
    rates = torch.exp(torch.arange(0, width, 2, device=device) * (-math.log(10_000) / width))
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1)


def lengths_of(tokens: Tensor) -> Tensor:
    """Tokens in each row of [batch, length], the end token included."""
    return (tokens != PAD).sum(1)


def within(lengths: Tensor, width: int) -> Tensor:
    """[batch, width], true at the first `lengths` positions of each row."""
    return torch.arange(width, device=lengths.device) < lengths[:, None]


def sentence_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """Each sentence's mean of -log p over its tokens: [batch, length, vocabulary] and [batch, length] to [batch]."""
    losses = functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=PAD, reduction="none")
    return losses.view_as(targets).sum(1) / lengths_of(targets)
