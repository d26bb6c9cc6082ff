"""The parts that our networks share: attention, positions, token losses, and saving weights in a model folder."""

import math
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from restyle.core.model_folder import WEIGHTS, create_model_folder, reporting_damage
from restyle.core.params import Schema
from restyle.core.vocabulary import PAD, Vocabulary


class Memory(NamedTuple):
    """What attention reads: keys and values, each [batch, heads, length, head width]."""

    keys: Tensor
    values: Tensor


class Attention(nn.Module):
    """A multi-head attention in two calls, so that keys and values can be computed once and read many times."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))

    def remember(self, keys: Tensor, values: Tensor) -> Memory:
        """Project `keys` and `values`, each [batch, length, width]."""
        return Memory(self._split(self.key(keys)), self._split(self.value(values)))

    def forward(self, queries: Tensor, memory: Memory, allowed: Tensor | None) -> Tensor:
        """Attend where `allowed`, which broadcasts to [batch, 1, queries, keys]. A batch of 1 is shared by all rows."""
        rows = memory.values.shape[0]  # len() would fix the batch size in an ONNX export.
        query, keys = (part.expand(rows, -1, -1, -1) for part in (self._split(self.query(queries)), memory.keys))
        mixed = functional.scaled_dot_product_attention(query, keys, memory.values, allowed)
        return self.output(mixed.transpose(1, 2).flatten(2))

    def _split(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2)


def feed_forward(width: int, hidden: int) -> nn.Sequential:
    """Build the position-wise ReLU network of a Transformer layer."""
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width))


def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    """Return position encodings [length, width]: all the sines, then all the cosines."""
    rates = torch.exp(torch.arange(0, width, 2, device=device) * (-math.log(10_000) / width))
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1)


def lengths_of(tokens: Tensor) -> Tensor:
    """Count the tokens in each row of [batch, length], the end token included."""
    return (tokens != PAD).sum(1)


def within(lengths: Tensor, width: int) -> Tensor:
    """Return a mask [batch, width] that is true at the first `lengths` positions of each row."""
    return torch.arange(width, device=lengths.device) < lengths[:, None]


def sentence_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """Return each sentence's mean of -log p [batch], from [batch, length, vocabulary] and [batch, length]."""
    losses = functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=PAD, reduction="none")
    return losses.view_as(targets).sum(1) / lengths_of(targets)


def save_network(network: nn.Module, path: Path, kind: str, description: Schema, vocabulary: Vocabulary) -> None:
    """Write a model folder that holds the network's weights."""
    with create_model_folder(path, kind, description, vocabulary) as draft:
        save_weights(network, draft)


def save_weights(network: nn.Module, folder: Path) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    (folder / "weights.safetensors").write_bytes(save(tensors))


def load_weights(network: nn.Module, folder: Path, device: torch.device) -> None:
    """Fill `network` from the folder, and put it on the device in evaluation mode."""
    with reporting_damage(folder, SafetensorError, RuntimeError, file=WEIGHTS):
        network.load_state_dict(load_file(folder / "weights.safetensors"))
    network.to(device).eval()
