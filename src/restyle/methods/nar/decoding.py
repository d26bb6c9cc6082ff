"""From an encoded source to output tokens. Every output row is words, then END, then padding.

Nothing here waits for a GPU, or has a shape that depends on the data, so training can call it too.
"""

from typing import Any

import torch
from torch import Tensor, nn

from restyle.core.vocabulary import END, MASK, PAD, UNK
from restyle.methods.nar.network import Encoded, StyleTransformer
from restyle.methods.nar.settings import DecodingSettings
from restyle.nn.layers import Memory, lengths_of, within


def _bans(logits: Tensor, source: Encoded, *, end: bool) -> Tensor:
    """Return a mask [batch, 1, vocabulary] to add to logits. UNK is allowed only if the source has one."""
    words = torch.arange(logits.shape[-1], device=logits.device)
    banned = (words == PAD) | (words == MASK) | ((words == UNK) & (source.tokens != UNK).all(1)[:, None, None])
    if end:
        banned = banned | (words == END)
    return torch.zeros_like(banned, dtype=logits.dtype).masked_fill(banned, -torch.inf)


def best_indices(logits: Tensor) -> Tensor:
    """Return the last dimension's argmax. On a CPU, numpy's vectorised one is several times faster than torch's."""
    if logits.device.type == "cpu" and not torch.jit.is_tracing():
        return torch.from_numpy(logits.numpy().argmax(-1))
    return logits.argmax(-1)


@torch.no_grad()
def decode_autoregressive(
    network: StyleTransformer, source: Encoded, style: int, extra_tokens: int, *, sample: bool = False
) -> Tensor:
    """Decode greedily or by sampling, with a key-value cache, to at most `extra_tokens` past the source's length."""
    last = lengths_of(source.tokens) + extra_tokens - 1
    finished = torch.zeros_like(last, dtype=torch.bool)
    cache: dict[int, Memory] = {}
    output: list[Tensor] = []
    first_bans, later_bans = (_bans(network.output_bias, source, end=end)[:, 0] for end in (True, False))
    for step, position in enumerate(network.positions(source.tokens.shape[1] + extra_tokens)):
        states = network.decode_step(source, style, output[-1] if output else None, position, cache)
        logits = network.logits(states, style)
        logits += later_bans if step else first_bans
        tokens = logits.float().softmax(-1).multinomial(1)[:, 0] if sample else best_indices(logits)
        output.append(tokens.masked_fill(last == step, END).masked_fill(finished, PAD))
        finished |= output[-1] == END
        # Elsewhere the test would make the host wait, which costs more than the spare steps.
        if finished.device.type == "cpu" and finished.all():
            break
    return torch.stack(output, dim=1)


@torch.no_grad()
def parallel_tokens(logits: Tensor, source: Encoded, lengths: Tensor) -> Tensor:
    """Choose the likeliest word at each position of NAR logits [batch, length, vocabulary], with END last."""
    return close_rows(likeliest_words(logits, source), lengths)


@torch.no_grad()
def likeliest_words(logits: Tensor, source: Encoded) -> Tensor:
    """Choose words [batch, length] from logits [batch, length, vocabulary], with no END, padding or mask."""
    return best_indices(logits + _bans(logits, source, end=True))


def close_rows(tokens: Tensor, lengths: Tensor) -> Tensor:
    """Put END as the last of each row's `lengths` tokens in [batch, width], and padding after it."""
    width = tokens.shape[1]
    return tokens.masked_fill(~within(lengths - 1, width), END).masked_fill(~within(lengths, width), PAD)


@torch.no_grad()
def mask_predict(
    network: StyleTransformer, source: Encoded, style: int, lengths: Tensor, longest: int, iterations: int
) -> tuple[Tensor, Tensor]:
    """Eq. 8: tokens [batch, longest] and their log-probabilities, which are 0 for END and padding.

    Pass k of K predicts the ⌊T·(K−k)/K⌋ least likely of a row's T words again. END is never masked.
    """
    tokens = close_rows(lengths.new_full((len(lengths), longest), MASK), lengths)
    words, scores = tokens == MASK, torch.zeros(tokens.shape, device=tokens.device)
    for remaining in range(iterations, 0, -1):
        if not (most := (longest - 1) * remaining // iterations):
            break
        # The same number of slots from each row, so that no shape depends on the data. `again` marks those that count.
        slots = scores.masked_fill(~words, torch.inf).argsort(dim=1, stable=True)[:, :most]
        again = within((lengths - 1) * remaining // iterations, most)
        kept = tokens.gather(1, slots)
        states = network.decode_slots(source, style, tokens.scatter(1, slots, kept.masked_fill(again, MASK)))
        logits = network.logits(states.take_along_dim(slots[..., None], 1), style)
        best = likeliest_words(logits, source)
        likelihood = logits.float().log_softmax(-1).gather(-1, best[..., None])[..., 0]
        tokens = tokens.scatter(1, slots, best.where(again, kept))
        scores = scores.scatter(1, slots, likelihood.where(again, scores.gather(1, slots)))
    return tokens, scores


def shifted_lengths(source: Encoded, offset: Tensor | int) -> Tensor:
    """Return the source's lengths plus `offset`, but at least one word and END."""
    return (lengths_of(source.tokens) + offset).clamp(min=2)


@torch.no_grad()
def decode_length_candidates(
    network: StyleTransformer,
    source: Encoded,
    style: int,
    settings: DecodingSettings,
    *,
    iterative: bool = False,
    rescorer: StyleTransformer | None = None,
) -> Tensor:
    """Appendix C.3: decode all 2B+1 lengths as one batch, and keep each source's likeliest.

    The likelihood is the network's own, or that of an AR `rescorer`, which reads all the candidates in one pass.
    """
    radius = settings.length_radius
    rows, candidates = source.tokens.shape[0], 2 * radius + 1
    offsets = torch.arange(-radius, radius + 1, device=source.tokens.device).repeat(rows)
    repeated = source.repeat(candidates)
    lengths, longest = shifted_lengths(repeated, offsets), max(2, source.tokens.shape[1] + radius)
    logits = None
    if iterative:
        tokens, scores = mask_predict(network, repeated, style, lengths, longest, settings.iterations)
    else:
        logits = network.logits(network.decode_parallel(repeated, style, lengths, longest), style)
        tokens = parallel_tokens(logits, repeated, lengths)
    if rescorer:
        states = rescorer.read_target(rescorer.encode(source.tokens).repeat(candidates), style, tokens)
        logits = rescorer.logits(states, style)
    if logits is not None:
        scores = _log_probabilities(logits, tokens)
    scores = scores.sum(1)
    if settings.length_score == "mean":
        scores = scores / (lengths - 1 if logits is None else lengths)  # Mask-predict has no score for END.
    best = (scores - settings.length_cost * offsets.abs()).view(rows, candidates).argmax(1)
    return tokens.view(rows, candidates, -1)[torch.arange(rows, device=best.device), best]


def _log_probabilities(logits: Tensor, tokens: Tensor) -> Tensor:
    return logits.log_softmax(-1).gather(-1, tokens[..., None])[..., 0].masked_fill(tokens == PAD, 0)


class OnePass(nn.Module):
    """What is exported of a NAR model. Which lengths to try, and which to keep, is left to the caller."""

    def __init__(self, network: StyleTransformer) -> None:
        super().__init__()
        self.network = network

    def forward(self, tokens: Tensor, style: Any, rows: Tensor, lengths: Any) -> tuple[Tensor, Tensor]:
        """Write a candidate for each of these `rows` of the source and `lengths`, and give its log-probability."""
        network, (_, memories, allowed) = self.network, self.network.encode(tokens)
        source = Encoded(tokens[rows], [Memory(keys[rows], values[rows]) for keys, values in memories], allowed[rows])
        logits = network.logits(network.decode_parallel(source, style, lengths, lengths.max()), style)
        written = parallel_tokens(logits, source, lengths)
        return written, _log_probabilities(logits, written).sum(1)
