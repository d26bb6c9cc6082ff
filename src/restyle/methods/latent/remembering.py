"""Sparing the repeated work of tuning and sweeps, whose paths pass the same latents at each confidence and limit."""

from hashlib import sha256

import torch
from torch import Tensor

from restyle.methods.latent.autoencoder import Autoencoder, Sentences
from restyle.methods.latent.model import LatentEditor


class _Remembering(Autoencoder):
    """The same network, which reads each sentence once and decodes each latent once."""

    def __init__(self, autoencoder: Autoencoder) -> None:
        vars(self).update(vars(autoencoder))
        self._encoded: dict[tuple[str, ...], Tensor] = {}
        self._decoded: dict[tuple[bytes, tuple[str, ...]], list[str]] = {}

    def encode(self, sentences: Sentences) -> Tensor:
        keys = list(map(tuple, sentences))
        if new := [key for key in dict.fromkeys(keys) if key not in self._encoded]:
            self._encoded.update(zip(new, super().encode(new), strict=True))
        return torch.stack([self._encoded[key] for key in keys])

    def decode(self, latents: Tensor, sources: Sentences) -> list[list[str]]:
        digests = (sha256(row.tobytes()).digest() for row in latents.cpu().numpy())
        keys = list(zip(digests, map(tuple, sources), strict=True))
        if new := {key: row for row, key in enumerate(keys) if key not in self._decoded}:
            outputs = super().decode(latents[list(new.values())], [source for _, source in new])
            self._decoded.update(zip(new, outputs, strict=True))
        return [self._decoded[key] for key in keys]


def remembering(editor: LatentEditor) -> LatentEditor:
    """The same editor, whose memory grows for as long as it is kept."""
    return LatentEditor(editor.settings, _Remembering(editor.autoencoder), editor.classifier)
