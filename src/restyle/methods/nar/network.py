"""The Transformer of Ma and Li's appendix C.1, with either decoder."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.core.vocabulary import PAD
from restyle.methods.nar.settings import NetworkSettings
from restyle.nn.layers import Attention, Memory, feed_forward, lengths_of, sinusoids, within


class Encoded(NamedTuple):
    """A source batch, ready for any number of decoder passes."""

    tokens: Tensor
    memories: list[Memory]
    """One for each decoder layer."""
    allowed: Tensor

    def repeat(self, times: int) -> "Encoded":
        """Repeat each row `times` times in succession."""
        memories = [Memory(*(part.repeat_interleave(times, 0) for part in memory)) for memory in self.memories]
        return Encoded(self.tokens.repeat_interleave(times, 0), memories, self.allowed.repeat_interleave(times, 0))


class EncoderLayer(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.attention = Attention(settings.width, settings.heads)
        self.feed_forward = feed_forward(settings.width, settings.hidden)
        self.attention_norm, self.output_norm = nn.LayerNorm(settings.width), nn.LayerNorm(settings.width)

    def forward(self, states: Tensor, allowed: Tensor) -> Tensor:
        states = self.attention_norm(states + self.attention(states, self.attention.remember(states, states), allowed))
        return self.output_norm(states + self.feed_forward(states))


class DecoderLayer(nn.Module):
    def __init__(self, settings: NetworkSettings, *, positional: bool) -> None:
        super().__init__()
        width, heads = settings.width, settings.heads
        self.own, self.own_norm = Attention(width, heads), nn.LayerNorm(width)
        if positional:
            self.positional, self.positional_norm = Attention(width, heads), nn.LayerNorm(width)
        self.source, self.source_norm = Attention(width, heads), nn.LayerNorm(width)
        self.feed_forward, self.output_norm = feed_forward(width, settings.hidden), nn.LayerNorm(width)

    def attend_to_self(
        self, states: Tensor, allowed: Tensor | None, past: Memory | None = None
    ) -> tuple[Tensor, Memory]:
        """Return the states after self-attention, and the keys and values so far, which are the next step's `past`."""
        memory = self.own.remember(states, states)
        if past is not None:
            memory = Memory(*(torch.cat(parts, dim=2) for parts in zip(past, memory, strict=True)))
        return self.own_norm(states + self.own(states, memory, allowed)), memory

    def attend_to_positions(self, states: Tensor, positions: Tensor, allowed: Tensor) -> Tensor:
        """Attend with positions [1, length, width] as the queries and keys, and the states as the values."""
        memory = self.positional.remember(positions, states)
        return self.positional_norm(states + self.positional(positions, memory, allowed))

    def attend_to_source(self, states: Tensor, memory: Memory, allowed: Tensor) -> Tensor:
        """Attend to the source, and then apply the feed-forward network."""
        states = self.source_norm(states + self.source(states, memory, allowed))
        return self.output_norm(states + self.feed_forward(states))


def copy_positions(source_lengths: Tensor, target_lengths: Tensor, width: int) -> Tensor:
    """Return the source position [batch, width] that decoder position t copies: round(t·(Tx−1)/(Ty−1)), halves up."""
    last_source, last_target = source_lengths[:, None] - 1, (target_lengths[:, None] - 1).clamp(min=1)
    steps = torch.arange(width, device=source_lengths.device)
    return torch.minimum((2 * steps * last_source + last_target) // (2 * last_target), last_source)


def copy_source(source: Encoded, lengths: Tensor, width: int) -> Tensor:
    """Return the source stretched or squeezed to `lengths`, as [batch, width]."""
    copied = source.tokens.gather(1, copy_positions(lengths_of(source.tokens), lengths, width))
    return copied.masked_fill(~within(lengths, width), PAD)


class StyleTransformer(nn.Module):
    """The network for p(y | x, s). Only the decoder sees the style, at position 0 and in its output bias."""

    def __init__(self, settings: NetworkSettings, words: int, styles: int, *, autoregressive: bool) -> None:
        super().__init__()
        self.width, self.autoregressive = settings.width, autoregressive
        self.embedding, self.style_embedding = nn.Embedding(words, self.width), nn.Embedding(styles, self.width)
        self.encoder = [EncoderLayer(settings) for _ in range(settings.layers)]
        self.decoder = [DecoderLayer(settings, positional=not autoregressive) for _ in range(settings.layers)]
        # Registered here, and used through the lists above, which keep their types.
        self.encoder_layers, self.decoder_layers = nn.ModuleList(self.encoder), nn.ModuleList(self.decoder)
        self.output_weight = None if settings.tie_output else nn.Parameter(torch.empty(words, self.width))
        self.output_bias = nn.Parameter(torch.zeros(styles, words))
        for table in (self.embedding.weight, self.style_embedding.weight, self.output_weight):
            if table is not None:
                nn.init.normal_(table, std=self.width**-0.5)

    def encode(self, tokens: Tensor) -> Encoded:
        """Encode [batch, length], each row ending in END."""
        allowed = (tokens != PAD)[:, None, None, :]
        states = self.embedding(tokens) * self.width**0.5 + self.positions(tokens.shape[1])
        for layer in self.encoder:
            states = layer(states, allowed)
        return Encoded(tokens, [layer.source.remember(states, states) for layer in self.decoder], allowed)

    def read_target(self, source: Encoded, style: int, target: Tensor) -> Tensor:
        """Return the states [batch, length, width] that predict `target`. The NAR decoder sees only its lengths."""
        if not self.autoregressive:
            return self.decode_parallel(source, style, lengths_of(target), target.shape[1])
        length = target.shape[1]
        causal = torch.ones(length, length, dtype=torch.bool, device=target.device).tril()
        states = self._after_style(style, target[:, :-1]) + self.positions(length)
        for layer, memory in zip(self.decoder, source.memories, strict=True):
            states = layer.attend_to_source(layer.attend_to_self(states, causal)[0], memory, source.allowed)
        return states

    def decode_step(
        self, source: Encoded, style: int, previous: Tensor | None, position: Tensor, cache: dict[int, Memory]
    ) -> Tensor:
        """Return the AR state [batch, width] after the tokens `previous` [batch], or at the start. Extend `cache`."""
        if previous is None:
            embedded = self.style_embedding.weight[style].expand(len(source.tokens), -1)
        else:
            embedded = self.embedding(previous)
        states = embedded[:, None] * self.width**0.5 + position
        for depth, (layer, memory) in enumerate(zip(self.decoder, source.memories, strict=True)):
            states, cache[depth] = layer.attend_to_self(states, None, cache.get(depth))
            states = layer.attend_to_source(states, memory, source.allowed)
        return states[:, 0]

    def decode_parallel(self, source: Encoded, style: int, lengths: Tensor, longest: int) -> Tensor:
        """Eq. 1: the NAR states [batch, longest, width] for outputs of the given `lengths`, END included."""
        return self.decode_slots(source, style, copy_source(source, lengths, longest))

    def decode_slots(self, source: Encoded, style: int, inputs: Tensor) -> Tensor:
        """Return the NAR states for `inputs` [batch, length]: a copy of the source, or a partly masked target."""
        lengths, longest = lengths_of(inputs), inputs.shape[1]
        positions = self.positions(longest + 1)[None]
        states = self._after_style(style, inputs) + positions
        # No position attends to itself, except the style's.
        slots = torch.arange(longest + 1, device=lengths.device)
        allowed = ((slots[:, None] != slots) | (slots == 0)) & within(lengths + 1, longest + 1)[:, None, None, :]
        for layer, memory in zip(self.decoder, source.memories, strict=True):
            states = layer.attend_to_positions(layer.attend_to_self(states, allowed)[0], positions, allowed)
            states = layer.attend_to_source(states, memory, source.allowed)
        return states[:, 1:]

    def logits(self, states: Tensor, style: int, temperature: float = 1.0) -> Tensor:
        """Turn states [..., width] into logits [..., vocabulary]."""
        # Dividing the inputs is the same as dividing the logits, which are many times larger.
        return functional.linear(states / temperature, self.projection, self.output_bias[style] / temperature)

    @property
    def projection(self) -> Tensor:
        """The output layer's weights [vocabulary, width]."""
        return self.embedding.weight if self.output_weight is None else self.output_weight

    def positions(self, length: int) -> Tensor:
        return sinusoids(length, self.width, self.output_bias.device).to(self.output_bias.dtype)

    def _after_style(self, style: int, tokens: Tensor) -> Tensor:
        first = self.style_embedding.weight[style].expand(tokens.shape[0], 1, -1)
        return torch.cat([first, self.embedding(tokens)], dim=1) * self.width**0.5
