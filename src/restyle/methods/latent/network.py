"""The Transformer auto-encoder of Wang et al. (2019), on which Fan et al. build."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.core.vocabulary import END, MASK, PAD, UNK
from restyle.methods.latent.settings import NetworkSettings
from restyle.nn.layers import Attention, Memory, feed_forward, sinusoids


class Layer(nn.Module):
    """A pre-norm layer of either side."""

    def __init__(self, settings: NetworkSettings, dropout: float) -> None:
        super().__init__()
        self.attention = Attention(settings.width, settings.heads)
        self.feed_forward = feed_forward(settings.width, settings.hidden)
        self.attention_norm, self.feed_forward_norm = nn.LayerNorm(settings.width), nn.LayerNorm(settings.width)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, states: Tensor, allowed: Tensor | None, reading: Tensor | None = None, past: Memory | None = None
    ) -> tuple[Tensor, Memory]:
        """Return the states and the next step's `past`. `reading` is what a decoder layer takes from z."""
        normed = self.attention_norm(states)
        memory = self.attention.remember(normed, normed)
        if past is not None:
            memory = Memory(*(torch.cat(parts, dim=2) for parts in zip(past, memory, strict=True)))
        states = states + self.dropout(self.attention(normed, memory, allowed))
        if reading is not None:
            states = states + self.dropout(reading.expand_as(states))
        return states + self.dropout(self.feed_forward(self.feed_forward_norm(states))), memory


class LatentTransformer(nn.Module):
    """A sentence to one vector z, and back. Neither side sees a style."""

    def __init__(self, settings: NetworkSettings, words: int) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.embedding = nn.Embedding(words, width)
        self.encoder = nn.ModuleList(Layer(settings, settings.encoder_dropout) for _ in range(settings.encoder_layers))
        self.decoder = nn.ModuleList(Layer(settings, settings.decoder_dropout) for _ in range(settings.decoder_layers))
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.to_latent = nn.Identity() if settings.latent_size == width else nn.Linear(width, settings.latent_size)
        # Attention over a memory of length 1 gives it weight 1 whatever the query: each layer adds a linear map of z.
        self.from_latent = nn.Linear(settings.latent_size, width * settings.decoder_layers)
        self.output_weight = None if settings.tie_output else nn.Parameter(torch.empty(words, width))
        self.output_bias = nn.Parameter(torch.zeros(words))
        for table in (self.embedding.weight, self.output_weight):
            if table is not None:
                nn.init.normal_(table, std=width**-0.5)
        gates = settings.position_gates
        self.position_gates = nn.Parameter(1 + 0.5 * torch.randn(gates, settings.latent_size)) if gates else None

    def encode(self, tokens: Tensor) -> Tensor:
        """Return z [batch, latent size], the sum over each row's real tokens of the sigmoid of their states."""
        real = tokens != PAD
        states = self._embed(tokens, self._positions(tokens.shape[1]), self.settings.encoder_dropout)
        for layer in self.encoder:
            states, _ = layer(states, real[:, None, None, :])
        parts = self._gated(self.to_latent(self.encoder_norm(states)).float(), 0, tokens.shape[1]).sigmoid()
        return ((parts - 0.5 if self.settings.centre else parts) * real[..., None]).sum(1)

    def read_target(self, latents: Tensor, target: Tensor) -> Tensor:
        """Return the logits [batch, length, vocabulary] of each token of `target`, given z and the tokens before it."""
        length = target.shape[1]
        causal = torch.ones(length, length, dtype=torch.bool, device=target.device).tril()
        previous = functional.pad(target[:, :-1], (1, 0), value=MASK)  # MASK serves as the start token.
        states = self._embed(previous, self._positions(length), self.settings.decoder_dropout)
        for layer, reading in zip(self.decoder, self._readings(latents, 0, length), strict=True):
            states, _ = layer(states, causal, reading)
        return self._logits(states)

    @torch.no_grad()
    def decode(self, latents: Tensor, limits: Tensor, unknowns: Tensor) -> Tensor:
        """Decode greedily to [batch, length]: one to `limits` words, at most `unknowns` of them UNK, END, padding."""
        cache: dict[int, Memory] = {}
        tokens, finished = torch.full_like(limits, MASK), torch.zeros_like(limits, dtype=torch.bool)
        output = []
        for step, position in enumerate(self._positions(int(limits.max()) + 1)):
            states = self._embed(tokens[:, None], position, self.settings.decoder_dropout)
            readings = self._readings(latents, step, step + 1)
            for depth, (layer, reading) in enumerate(zip(self.decoder, readings, strict=True)):
                states, cache[depth] = layer(states, None, reading, cache.get(depth))
            logits = self._logits(states[:, 0])
            logits[:, [PAD, MASK] if step else [PAD, MASK, END]] = -torch.inf
            logits[:, UNK].masked_fill_(unknowns <= 0, -torch.inf)
            tokens = logits.max(-1).indices.masked_fill(limits == step, END).masked_fill(finished, PAD)
            output.append(tokens)
            unknowns, finished = unknowns - (tokens == UNK).long(), finished | (tokens == END)
            if finished.all():
                break
        return torch.stack(output, dim=1)

    def _embed(self, tokens: Tensor, positions: Tensor, dropout: float) -> Tensor:
        return functional.dropout(self.embedding(tokens) * self.settings.width**0.5 + positions, dropout, self.training)

    def _positions(self, length: int) -> Tensor:
        return sinusoids(length, self.settings.width, self.output_bias.device)

    def _gated(self, values: Tensor, start: int, end: int) -> Tensor:
        """Multiply values [batch, end − start or 1, latent size] by the gates of those positions."""
        if self.position_gates is None:
            return values
        return values * self.position_gates[torch.arange(start, end, device=values.device) % len(self.position_gates)]

    def _readings(self, latents: Tensor, start: int, end: int) -> tuple[Tensor, ...]:
        """Return what each decoder layer takes from z, at the positions from `start` to before `end`."""
        return tuple(self.from_latent(self._gated(latents[:, None], start, end)).chunk(len(self.decoder), dim=-1))

    def _logits(self, states: Tensor) -> Tensor:
        weight = self.embedding.weight if self.output_weight is None else self.output_weight
        return functional.linear(self.decoder_norm(states), weight, self.output_bias)
