"""`StyleTransformer`'s forward passes in the fewest operations, for rewriting rather than training.

For one short sentence, calling a module costs more than its arithmetic. So states here are [positions, width], layers
are plain functions, and what stays the same between decoder passes is computed once.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.methods.nar.network import DecoderLayer, StyleTransformer
from restyle.nn.layers import Attention, Memory, sinusoids
from restyle.text.vocabulary import PAD


class Source(NamedTuple):
    """An encoded batch."""

    memories: list[Memory]
    """One for each decoder layer."""
    mask: Tensor | None
    """Added to the scores of attention. None where there is no padding."""

    def select(self, rows: Tensor) -> "Source":
        memories = [select_rows(memory, rows) for memory in self.memories]
        return Source(memories, None if self.mask is None else self.mask[rows])


def select_rows(memory: Memory, rows: Tensor) -> Memory:
    return Memory(memory.keys.index_select(0, rows), memory.values.index_select(0, rows))


def _linear(layer: nn.Module) -> Callable[[Tensor], Tensor]:
    return partial(functional.linear, weight=layer.weight, bias=layer.bias)  # type: ignore[arg-type]


class _Norm:
    """Of the sum of a sublayer's input and output."""

    def __init__(self, layer: nn.LayerNorm) -> None:
        self.arguments = layer.normalized_shape, layer.weight, layer.bias, layer.eps

    def of_sum(self, states: Tensor, change: Tensor) -> Tensor:
        return torch.layer_norm(change.add_(states), *self.arguments)


class _Attention:
    """With its residual connection and its norm."""

    def __init__(self, attention: Attention, norm: nn.LayerNorm) -> None:
        self.query, self.key, self.value = map(_linear, (attention.query, attention.key, attention.value))
        self.output, self.norm = _linear(attention.output), _Norm(norm)
        self.heads, self.head_width = attention.heads, attention.query.out_features // attention.heads

    def split(self, states: Tensor, rows: int) -> Tensor:
        """To [rows, heads, length, head width]."""
        if states.shape[0] == rows:
            return states.view(rows, self.heads, 1, self.head_width)
        return states.view(rows, -1, self.heads, self.head_width).transpose(1, 2)

    def remember(self, states: Tensor, rows: int) -> Memory:
        return Memory(self.split(self.key(states), rows), self.split(self.value(states), rows))

    def read(self, states: Tensor, memory: Memory, mask: Tensor | None, queries: Tensor | None = None) -> Tensor:
        """The states are shared out evenly among the memory's rows, so a source serves all its lengths uncopied."""
        keys, values = memory
        queries = self.split(self.query(states), keys.shape[0]) if queries is None else queries
        mixed = functional.scaled_dot_product_attention(queries, keys, values, mask)
        if mixed.shape[2] > 1:
            mixed = mixed.transpose(1, 2)
        return self.norm.of_sum(states, self.output(mixed.reshape(states.shape)))


class _FeedForward:
    def __init__(self, layers: nn.Sequential, norm: nn.LayerNorm) -> None:
        self.first, self.second, self.norm = _linear(layers[0]), _linear(layers[2]), _Norm(norm)

    def __call__(self, states: Tensor) -> Tensor:
        return self.norm.of_sum(states, self.second(self.first(states).relu_()))


class _Decoder:
    def __init__(self, layer: DecoderLayer, *, positional: bool) -> None:
        self.own, self.source = _Attention(layer.own, layer.own_norm), _Attention(layer.source, layer.source_norm)
        if positional:
            self.positional = _Attention(layer.positional, layer.positional_norm)
        self.feed_forward = _FeedForward(layer.feed_forward, layer.output_norm)


@lru_cache(maxsize=256)
def _positions(length: int, width: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    return sinusoids(length, width, device).to(dtype)


def _mask(hidden: Tensor, dtype: torch.dtype) -> Tensor:
    """Attention would otherwise turn a mask of booleans into numbers at every call."""
    return torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, -torch.inf)


def parallel_mask(lengths: Tensor, longest: int, dtype: torch.dtype) -> Tensor:
    """For the NAR decoder: no position attends to padding, or to itself unless it is the style's."""
    slots = torch.arange(longest + 1, device=lengths.device)
    return _mask((slots > lengths.view(-1, 1, 1, 1)) | (slots > 0).diag(), dtype)


class LeanNetwork:
    """It holds the network's own parameters and no copy, so it follows them through training and to another device."""

    def __init__(self, network: StyleTransformer) -> None:
        self.width, self.scale = network.width, network.width**0.5
        self.embeddings, self.styles = network.embedding.weight, network.style_embedding.weight
        self.projection, self.output_bias = network.projection, network.output_bias
        self._encoder = [
            (_Attention(layer.attention, layer.attention_norm), _FeedForward(layer.feed_forward, layer.output_norm))
            for layer in network.encoder
        ]
        self._decoder = [_Decoder(layer, positional=not network.autoregressive) for layer in network.decoder]

    def positions(self, length: int) -> Tensor:
        return _positions(length, self.width, self.styles.device, self.styles.dtype)

    def encode(self, tokens: Tensor) -> Source:
        """Encode [batch, length], each row ending in END."""
        rows, length = tokens.shape
        padded = PAD in tokens[:, -1].tolist()
        mask = _mask((tokens == PAD)[:, None, None, :], self.styles.dtype) if padded else None
        states = self.positions(length).add(torch.embedding(self.embeddings, tokens), alpha=self.scale).flatten(0, 1)
        for attention, feed_forward in self._encoder:
            states = feed_forward(attention.read(states, attention.remember(states, rows), mask))
        return Source([layer.source.remember(states, rows) for layer in self._decoder], mask)

    def step(self, source: Source, embedded: Tensor, position: Tensor, cache: dict[int, Memory]) -> Tensor:
        """The AR state after one more embedding, each [batch, width]. Extends `cache`."""
        states = position.add(embedded, alpha=self.scale)
        for depth, (layer, memory) in enumerate(zip(self._decoder, source.memories, strict=True)):
            own = layer.own.remember(states, states.shape[0])
            if past := cache.get(depth):
                own = Memory(torch.cat((past.keys, own.keys), 2), torch.cat((past.values, own.values), 2))
            cache[depth] = own
            states = layer.feed_forward(layer.source.read(layer.own.read(states, own, None), memory, source.mask))
        return states

    def parallel_pass(self, source: Source, style: int, mask: Tensor) -> Callable[[Tensor], Tensor]:
        """A function from the NAR decoder's inputs [candidates, longest] to its states [candidates, longest, width].

        Each source has the same number of candidates, which follow one another. `mask` is their `parallel_mask`.
        """
        rows, positions = mask.shape[0], self.positions(mask.shape[-1])
        first = self.styles[style].expand(rows, 1, -1)
        by_position = [
            [attention.split(part(positions), 1).expand(rows, -1, -1, -1) for part in (attention.query, attention.key)]
            for attention in (layer.positional for layer in self._decoder)
        ]

        def run(inputs: Tensor) -> Tensor:
            embedded = torch.cat((first, torch.embedding(self.embeddings, inputs)), 1)
            states = positions.add(embedded, alpha=self.scale).flatten(0, 1)
            for layer, (queries, keys), memory in zip(self._decoder, by_position, source.memories, strict=True):
                states = layer.own.read(states, layer.own.remember(states, rows), mask)
                values = layer.positional.split(layer.positional.value(states), rows)
                states = layer.positional.read(states, Memory(keys, values), mask, queries)
                states = layer.feed_forward(layer.source.read(states, memory, source.mask))
            return states.view(rows, -1, self.width)[:, 1:]

        return run
