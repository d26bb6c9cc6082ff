"""The two classifiers of latents, whose gradients do the editing."""

from abc import ABC, abstractmethod
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.methods.latent.losses import cosines, direction_losses, style_losses
from restyle.methods.latent.settings import LatentClassifierSettings, MlpSettings, SiameseSettings

_SLOPE = 0.2


class LatentClassifier(nn.Module, ABC):
    @abstractmethod
    def forward(self, latents: Tensor) -> Tensor:
        """Style logits [batch, styles] for z [batch, size]."""

    @abstractmethod
    def editing_losses(self, latents: Tensor, style: int) -> Tensor:
        """[batch]: what an edit toward `style` lowers."""


class MlpClassifier(LatentClassifier):
    """Gives each style's probability directly. The first style's logit is 0, so two styles need one output."""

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
    """Tells a style by comparison with latents of known style, which are saved with its weights."""

    references: Tensor
    """[styles, max(n, m), size]"""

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
        """The mean similarity to each style, on the scale of Eq. 12."""
        return self.similarities(latents, self.references).mean(2) / self.settings.temperature

    def editing_losses(self, latents: Tensor, style: int) -> Tensor:
        """Eq. 14. The other styles take turns to supply the m negatives."""
        similarities = self.similarities(latents, self.references)
        others = torch.cat([similarities[:, :style], similarities[:, style + 1 :]], dim=1).transpose(1, 2).flatten(1)
        return direction_losses(similarities[:, style, : self.settings.positives], others[:, : self.settings.negatives])


def build_classifier(settings: LatentClassifierSettings, size: int, styles: int) -> LatentClassifier:
    """An untrained classifier of the kind that the settings name, for latents of `size`."""
    if settings.kind == "siamese":
        return SiameseClassifier(settings.siamese, size, styles)
    return MlpClassifier(settings.mlp, size, styles)
