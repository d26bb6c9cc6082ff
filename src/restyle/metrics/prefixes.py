"""GPT-2's losses for many sentences at once. Rewrites of one source mostly begin alike, and that part is read once."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.nn import functional

_PREFIXES = 256
"""In one pass. Attention costs the square of it."""
Row = tuple[int, ...]


def shared_losses(network: Any, rows: Sequence[Row]) -> list[float]:
    """Each row's mean loss on the tokens after its first."""
    losses: dict[Row, float] = {}
    for places, group in _groups(sorted(set(rows))):
        losses.update(zip(group, _losses(network, places, group), strict=True))
    return [losses[row] for row in rows]


def _groups(rows: list[Row]) -> Iterator[tuple[dict[Row, int], list[Row]]]:
    """Runs of rows, each with the place of every prefix that they have."""
    places, group = dict[Row, int](), list[Row]()
    for row in rows:
        group.append(row)
        for end in range(1, len(row)):
            places.setdefault(row[:end], len(places))
        if len(places) >= _PREFIXES:
            yield places, group
            places, group = {}, []
    if group:
        yield places, group


@torch.inference_mode()
def _losses(network: Any, places: dict[Row, int], rows: list[Row]) -> list[float]:
    """The prefixes' last tokens are one sequence, in which each attends only to those of its own prefix."""
    paths = [[places[row[:end]] for end in range(1, len(row))] for row in rows]
    mask = torch.full((len(places), len(places)), -torch.inf).fill_diagonal_(0)
    for prefix, place in places.items():
        if len(prefix) > 1:
            mask[place, :place] = mask[places[prefix[:-1]], :place]
    tokens, positions = (
        torch.tensor([[(prefix[-1], len(prefix) - 1) for prefix in places]]).to(network.device).unbind(2)
    )
    mask = mask[None, None].to(network.device, network.dtype)
    logits = network(tokens, position_ids=positions, attention_mask=mask, use_cache=False).logits[0]
    likelihoods = functional.log_softmax(logits, -1)
    return [-likelihoods[path, list(row[1:])].mean().item() for path, row in zip(paths, rows, strict=True)]
