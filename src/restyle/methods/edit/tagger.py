"""The network of the edit model, and its export to ONNX."""

from pathlib import Path

import torch
from torch import Tensor, nn

from restyle.methods.edit.editor import Status
from restyle.methods.edit.graph import write_graph
from restyle.methods.edit.settings import TaggerSettings
from restyle.nn.layers import Attention, feed_forward
from restyle.text.vocabulary import PAD

_CHOICES = 12
"""Edits offered at each site, since the best may not fit."""

STATUSES = [Status.CHANGED, Status.IN_STYLE, Status.NOT_TRANSFERRED]
"""Those that the network tells apart, in the order of its outputs."""


class _Block(nn.Module):
    """A convolution, attention and a feed-forward network. The convolution is all the sense of position it has."""

    def __init__(self, settings: TaggerSettings) -> None:
        super().__init__()
        width = settings.width
        self.convolution = nn.Conv1d(width, width, 3, padding=1)
        self.attention, self.feed_forward = Attention(width, settings.heads), feed_forward(width, settings.hidden)
        self.convolution_norm, self.attention_norm, self.feed_forward_norm = (nn.LayerNorm(width) for _ in range(3))

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        channels = (self.convolution_norm(states) * real[..., None]).transpose(1, 2)
        states = states + self.convolution(channels).relu().transpose(1, 2)
        normed = self.attention_norm(states)
        states = states + self.attention(normed, self.attention.remember(normed, normed), real[:, None, None, :])
        return states + self.feed_forward(self.feed_forward_norm(states))


class Tagger(nn.Module):
    def __init__(self, settings: TaggerSettings, words: int, styles: int, tags: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, settings.embedding_size)
        self.projection = nn.Linear(settings.embedding_size, settings.width)
        self.style_embedding = nn.Embedding(styles, settings.width)
        nn.init.normal_(self.embedding.weight, std=0.1)
        nn.init.normal_(self.style_embedding.weight, std=0.1)
        self.blocks = nn.ModuleList(_Block(settings) for _ in range(settings.layers))
        self.norm = nn.LayerNorm(settings.width)
        self.status = nn.Linear(settings.width, len(STATUSES))
        self.site = nn.Linear(settings.width, 1)
        self.tag = nn.Linear(settings.width, tags)

    def read(self, tokens: Tensor, styles: Tensor) -> tuple[Tensor, Tensor]:
        """The states [batch, length, width] of tokens [batch, length], and status logits [batch, statuses]."""
        real = tokens != PAD
        states = (
            self.projection(self.embedding(tokens).type_as(self.projection.weight))
            + self.style_embedding(styles)[:, None]
        )
        for block in self.blocks:
            states = block(states, real)
        states = self.norm(states)
        return states, self.status(states.masked_fill(~real[..., None], -torch.inf).amax(1))

    def forward(self, tokens: Tensor, styles: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The fields of a `Prediction`."""
        states, status = self.read(tokens, styles)
        shares, tags = self.tag(states).softmax(-1).topk(min(_CHOICES, self.tag.out_features))
        return status.softmax(-1), self.site(states)[..., 0].sigmoid(), tags, shares


def export(network: Tagger, path: Path) -> None:
    """Write the network as one ONNX file, for any batch size and length."""
    write_graph(network, min(_CHOICES, network.tag.out_features), path)
