"""Moving latents down a classifier's gradient. No row's path depends on another row."""

from collections.abc import Callable, Iterator
from itertools import chain, islice, repeat

import torch
from torch import Tensor
from torch.nn import functional

from restyle.methods.latent.settings import EditingSettings, FgimSettings

Gradient = Callable[[Tensor], Tensor]
"""From latents [batch, size] to the gradient of each row's own loss."""
_ASKED_AT_ONCE = 12
"""Asking whether a latent has arrived can mean decoding it, and so many take little longer than one."""


def gradient_of(losses: Callable[[Tensor], Tensor], latents: Tensor) -> Tensor:
    """The losses are summed: a mean would shrink each row's gradient by the size of its batch."""
    with torch.enable_grad():
        latents = latents.detach().requires_grad_()
        return torch.autograd.grad(losses(latents).sum(), latents)[0]


def adam_path(start: Tensor, gradient: Gradient, rate: float) -> Iterator[Tensor]:
    """Eq. 15 with Adam: the latents after each step, without end."""
    latents = start.clone()
    optimizer = torch.optim.Adam([latents], lr=rate)
    while True:
        latents.grad = gradient(latents)
        optimizer.step()
        yield latents.clone()


def fgim_path(start: Tensor, gradient: Gradient, rate: float, settings: FgimSettings) -> Iterator[Tensor]:
    """Eq. 3, as Wang et al.'s FGIM takes it: each weight starts again from `start`, and decays with each step."""
    for weight in settings.weights:
        latents = start
        for step in range(settings.steps):
            latents = latents - rate * weight * settings.decay**step * gradient(latents)
            yield latents


def steady_path(start: Tensor, gradient: Gradient, rate: float) -> Iterator[Tensor]:
    """Eq. 15 with each row's gradient scaled to a root mean square of 1. Adam stalls once the classifier is sure."""
    latents, length = start, rate * start.shape[1] ** 0.5
    while True:
        latents = latents - length * functional.normalize(gradient(latents).double(), eps=1e-300).to(start.dtype)
        yield latents


def edit_latents(
    start: Tensor,
    losses: Callable[[Tensor], Tensor],
    arrived: Callable[[Tensor, Tensor], Tensor],
    settings: EditingSettings,
    rate: float,
) -> Iterator[Tensor]:
    """The latents after 0, 1, 2... steps, without end.

    A row stays where it is from the moment that `arrived(latents, rows)`, which is asked about the numbered `rows`
    that are still moving, is true of it. Where few are, one call asks about several steps of each.
    """
    moving = torch.arange(len(start), device=start.device)

    def gradient(latents: Tensor) -> Tensor:
        return torch.zeros_like(latents).index_copy(0, moving, gradient_of(losses, latents[moving]))

    if settings.optimizer == "fgim":
        path = fgim_path(start, gradient, rate, settings.fgim)
    else:
        path = (adam_path if settings.optimizer == "adam" else steady_path)(start, gradient, rate)
    latents, path = start, chain([start], path)
    while len(moving) and (points := [point[moving] for point in islice(path, max(1, _ASKED_AT_ONCE // len(moving)))]):
        going = torch.ones_like(moving, dtype=torch.bool)
        answers = arrived(torch.cat(points), moving.repeat(len(points))).split(len(moving))
        for point, there in zip(points, answers, strict=True):
            yield (latents := latents.index_copy(0, moving[going], point[going]))
            going &= ~there
        moving = moving[going]
    yield from repeat(latents)
