"""The two classifiers of latents, and moving latents down their gradients. No row's path depends on another row."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import chain, islice, pairwise, repeat

import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.methods.latent.losses import cosines, direction_losses, style_losses
from restyle.methods.latent.settings import (
    EditingSettings,
    FgimSettings,
    LatentClassifierSettings,
    MlpSettings,
    SiameseSettings,
)

_SLOPE = 0.2


class LatentClassifier(nn.Module, ABC):
    @abstractmethod
    def forward(self, latents: Tensor) -> Tensor:
        """Return style logits [batch, styles] for z [batch, size]."""

    @abstractmethod
    def editing_losses(self, latents: Tensor, style: int) -> Tensor:
        """Return the loss [batch] that an edit toward `style` lowers."""


class MlpClassifier(LatentClassifier):
    """A classifier of latents by a small network. The first style's logit is 0, so two styles need one output."""

    def __init__(self, settings: MlpSettings, size: int, styles: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise([size, *settings.hidden]):
            self.layers.extend([nn.Linear(inputs, outputs), nn.LeakyReLU(_SLOPE)])
        self.layers.append(nn.Linear(settings.hidden[-1], styles - 1))

    def forward(self, latents: Tensor) -> Tensor:
        return functional.pad(self.layers(latents), (1, 0))

    def editing_losses(self, latents: Tensor, style: int) -> Tensor:
        """Eq. 2, toward the target style."""
        return style_losses(self(latents), torch.full((len(latents),), style, device=latents.device))


class SiameseClassifier(LatentClassifier):
    """A classifier that compares a latent with others of known style, which are saved with its weights."""

    references: Tensor
    """These are the latents of known style, as [styles, max(n, m), size]."""

    def __init__(self, settings: SiameseSettings, size: int, styles: int) -> None:
        super().__init__()
        self.settings = settings
        *sizes, features = [size, *settings.extractor]
        self.extractor = nn.Sequential()
        for inputs, outputs in pairwise(sizes):
            self.extractor.extend(
                [nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(settings.dropout)]
            )
        self.extractor.append(nn.Linear(sizes[-1], features))
        self.predictor = nn.Sequential(
            nn.Linear(features, settings.predictor),
            nn.BatchNorm1d(settings.predictor),
            nn.LeakyReLU(_SLOPE),
            nn.Linear(settings.predictor, features),
        )
        self.register_buffer("references", torch.zeros(styles, max(settings.positives, settings.negatives), size))

    def similarities(self, latents: Tensor, references: Tensor) -> Tensor:
        """Eq. 11: cos(h(f(z)), f(z_ref)), from [batch, size] and [styles, count, size] to [batch, styles, count].

        No gradient reaches the references' side.
        """
        with torch.no_grad():
            known = self.extractor(references.flatten(0, 1))
        return cosines(self.predictor(self.extractor(latents)), known).unflatten(1, references.shape[:2])

    def forward(self, latents: Tensor) -> Tensor:
        """Return the mean similarity to each style, on the scale of Eq. 12."""
        return self.similarities(latents, self.references).mean(2) / self.settings.temperature

    def editing_losses(self, latents: Tensor, style: int) -> Tensor:
        """Eq. 14. The other styles take turns to supply the m negatives."""
        similarities = self.similarities(latents, self.references)
        others = torch.cat([similarities[:, :style], similarities[:, style + 1 :]], dim=1).transpose(1, 2).flatten(1)
        return direction_losses(similarities[:, style, : self.settings.positives], others[:, : self.settings.negatives])


def build_classifier(settings: LatentClassifierSettings, size: int, styles: int) -> LatentClassifier:
    """Build an untrained classifier of the kind that the settings name, for latents of `size`."""
    if settings.kind == "siamese":
        return SiameseClassifier(settings.siamese, size, styles)
    return MlpClassifier(settings.mlp, size, styles)


Gradient = Callable[[Tensor], Tensor]
"""From latents [batch, size] to the gradient of each row's own loss."""
_ASKED_AT_ONCE = 12
"""Asking whether a latent has arrived can mean decoding it, and so many take little longer than one."""


def gradient_of(losses: Callable[[Tensor], Tensor], latents: Tensor) -> Tensor:
    """Differentiate the sum of the losses. A mean would shrink each row's gradient by the size of its batch."""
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
    """Yield the latents after 0, 1, 2... steps, without end.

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
