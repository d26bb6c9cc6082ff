"""Decoding for a model's users: the outputs of `decoding`, sooner.

Training needs fixed shapes and may never wait for the GPU. Here shapes follow the data, so finished rows are dropped,
and only the slots that count reach the output layer. An output is its words, without END.
"""

from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional

from restyle.methods.nar.decoding import best_indices, close_rows
from restyle.methods.nar.lean import LeanNetwork, parallel_mask, select_rows
from restyle.methods.nar.network import copy_positions
from restyle.methods.nar.settings import DecodingSettings
from restyle.nn.layers import Memory, lengths_of, within
from restyle.text.vocabulary import END, MASK, SPECIALS, UNK

_CPU_SLOTS, _GPU_SLOTS = 128, 8192
"""How many slots have logits at one time: few enough for a CPU's cache, or for a GPU's memory."""


def _bans(tokens: Tensor) -> Tensor:
    """[batch, specials] to add to logits. It leaves only UNK, and that only where the source has one to stand for."""
    bans = torch.full((tokens.shape[0], len(SPECIALS)), -torch.inf, device=tokens.device)
    bans[:, UNK].masked_fill_((tokens == UNK).any(1), 0)
    return bans


def _best_allowed(scores: Tensor, bans: Tensor) -> Tensor:
    """Overwrites the special symbols' columns of `scores` [batch, vocabulary]."""
    scores.narrow(1, 0, len(SPECIALS)).add_(bans)
    return best_indices(scores)


@torch.inference_mode()
def rewrite_greedily(network: LeanNetwork, tokens: Tensor, style: int, extra_tokens: int) -> list[list[int]]:
    """As `decode_autoregressive`, from the source tokens [batch, length]."""
    source, bans, bias = network.encode(tokens), _bans(tokens), network.output_bias[style]
    limits = [length - 1 + extra_tokens for length in lengths_of(tokens).tolist()]
    outputs: list[list[int]] = [[] for _ in limits]
    places = {row: row for row in range(len(limits)) if limits[row]}  # Of each unfinished row, in the tensors.
    embedded, cache = network.styles[style].expand(len(limits), -1), dict[int, Memory]()
    for step, position in enumerate(network.positions(max(limits)).unbind()):
        states = network.step(source, embedded, position, cache)
        best = _best_allowed(functional.linear(states, network.projection, bias), bans)
        if step == 0:
            bans[:, END] = 0
        written = best.tolist()
        for row, place in list(places.items()):
            if written[place] != END:
                outputs[row].append(written[place])
            if written[place] == END or step + 1 == limits[row]:
                del places[row]
        if not places:
            break
        # Dropping rows copies every memory, so it waits until a quarter can go. A GPU would gain nothing by it.
        if 4 * len(places) <= 3 * len(written) and best.is_cpu:
            kept = torch.tensor(list(places.values()))
            source, bans, best = source.select(kept), bans[kept], best[kept]
            cache = {depth: select_rows(memory, kept) for depth, memory in cache.items()}
            places = {row: place for place, row in enumerate(places)}
        embedded = torch.embedding(network.embeddings, best)
    return outputs


class _Candidates:
    """All that the sources' lengths decide. Rows are candidates, with each source's 2B+1 in succession."""

    def __init__(
        self, sources: tuple[int, ...], radius: int, iterative: bool, device: torch.device, dtype: torch.dtype
    ) -> None:
        offsets, source_lengths = torch.arange(-radius, radius + 1, device=device), torch.tensor(sources, device=device)
        lengths = (source_lengths[:, None] + offsets).clamp(min=2).flatten()
        self.each, self.longest, self.distances = len(offsets), max(2, max(sources) + radius), offsets.abs()
        self.mask = parallel_mask(lengths, self.longest, dtype)
        self.counted = lengths - 1 if iterative else lengths  # Mask-predict is given END.
        real = within(self.counted, self.longest)
        self.slots = real.nonzero(as_tuple=True)
        if iterative:
            self.inputs, self.spare = close_rows(torch.full(real.shape, MASK, device=device), lengths), ~real
        else:
            copied = copy_positions(source_lengths.repeat_interleave(self.each), lengths, self.longest)
            self.copied, self.ends = copied.view(len(sources), -1), self.slots[1] == lengths[self.slots[0]] - 1


_remembered_candidates = lru_cache(maxsize=256)(_Candidates)
"""For single sentences, whose lengths recur."""


@torch.inference_mode()
def rewrite_in_parallel(
    network: LeanNetwork, tokens: Tensor, style: int, settings: DecodingSettings, *, iterative: bool = False
) -> list[list[int]]:
    """As `decode_length_candidates`, from the source tokens [batch, length]. Every length is decoded in full."""
    candidates = (_remembered_candidates if len(tokens) == 1 else _Candidates)(
        tuple(lengths_of(tokens).tolist()), settings.length_radius, iterative, tokens.device, network.styles.dtype
    )
    decode = network.parallel_pass(network.encode(tokens), style, candidates.mask)
    # What is copied past a candidate's length is never attended to.
    outputs = (
        candidates.inputs.clone() if iterative else tokens.gather(1, candidates.copied).view(-1, candidates.longest)
    )
    bans, scores = _bans(tokens).repeat_interleave(candidates.each, 0), torch.zeros(outputs.shape, device=tokens.device)

    def predict(slots: tuple[Tensor, ...], ends: Tensor | None = None) -> None:
        outputs[slots], scores[slots] = _likeliest(network, decode(outputs)[slots], style, bans[slots[0]], ends)

    predict(candidates.slots, None if iterative else candidates.ends)
    for remaining in range(settings.iterations - 1 if iterative else 0, 0, -1):
        if not (candidates.longest - 1) * remaining // settings.iterations:
            break
        ranks = scores.masked_fill(candidates.spare, torch.inf).argsort(dim=1, stable=True).argsort(dim=1)
        again = ranks < (candidates.counted * remaining // settings.iterations)[:, None]
        outputs.masked_fill_(again, MASK)
        predict(again.nonzero(as_tuple=True))
    totals = scores.sum(1) / candidates.counted if settings.length_score == "mean" else scores.sum(1)
    best = (totals.view(-1, candidates.each) - settings.length_cost * candidates.distances).argmax(1).tolist()
    rows = outputs.tolist()
    chosen = (rows[source * candidates.each + place] for source, place in enumerate(best))
    return [row[: row.index(END)] for row in chosen]


def _likeliest(
    network: LeanNetwork, states: Tensor, style: int, bans: Tensor, ends: Tensor | None
) -> tuple[Tensor, Tensor]:
    """For states [slots, width], the likeliest word, or END where `ends`, and its log-probability."""
    if len(states) > (most := _CPU_SLOTS if states.is_cpu else _GPU_SLOTS):
        parts = [slice(first, first + most) for first in range(0, len(states), most)]
        found = (_likeliest(network, states[at], style, bans[at], None if ends is None else ends[at]) for at in parts)
        words, scores = map(torch.cat, zip(*found, strict=True))
        return words, scores
    likelihoods = functional.linear(states, network.projection, network.output_bias[style]).float().log_softmax(-1)
    ending = likelihoods[:, END].clone()
    words = _best_allowed(likelihoods, bans)
    scores = likelihoods.gather(1, words[:, None])[:, 0]
    return (words, scores) if ends is None else (words.masked_fill_(ends, END), ending.where(ends, scores))
