"""A trained auto-encoder: text to latents, and latents to text."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from restyle.core.schema import Schema
from restyle.methods.latent.network import LatentTransformer
from restyle.methods.latent.settings import AutoencoderSettings
from restyle.methods.latent.unknown import restore_words
from restyle.nn.batching import map_by_length
from restyle.nn.devices import CPU, device_of
from restyle.nn.weights import load_weights, save_weights
from restyle.store.corpus import CorpusInfo
from restyle.store.model_folder import create_model_folder, open_model_folder
from restyle.text.vocabulary import Vocabulary

KIND = "autoencoder"
Sentences = Sequence[Sequence[str]]
"""Each as its words."""
_DECODE_ROWS = 256


class _Description(Schema):
    corpus: CorpusInfo
    settings: AutoencoderSettings


class Autoencoder:
    """Plain or contrastive. The variants that differ only in their classifier share one."""

    def __init__(self, corpus: CorpusInfo, settings: AutoencoderSettings, vocabulary: Vocabulary) -> None:
        self.corpus, self.settings, self.vocabulary = corpus, settings, vocabulary
        self.network = LatentTransformer(settings.network, len(vocabulary))

    def encode(self, sentences: Sentences) -> Tensor:
        """z [sentences, latent size], for one or more sentences."""
        rows = [self.vocabulary.encode(words) for words in sentences]
        return torch.stack(map_by_length(rows, lambda batch: list(self.network.encode(batch)), device_of(self.network)))

    def decode(self, latents: Tensor, sources: Sentences) -> list[list[str]]:
        """The words of each z. Its source only limits its length, and supplies the words that the vocabulary lacks."""
        order = sorted(range(len(sources)), key=lambda row: len(sources[row]))
        outputs: dict[int, list[int]] = {}
        for start in range(0, len(order), _DECODE_ROWS):
            rows = order[start : start + _DECODE_ROWS]
            limits = [len(sources[row]) + self.settings.extra_tokens if sources[row] else 0 for row in rows]
            unknowns = [sum(word not in self.vocabulary for word in sources[row]) for row in rows]
            tokens = self.network.decode(latents[rows], *torch.tensor([limits, unknowns], device=latents.device))
            outputs.update(zip(rows, tokens.tolist(), strict=True))
        return [restore_words(outputs[row], source, self.vocabulary) for row, source in enumerate(sources)]

    def reconstruct(self, sentences: Sentences) -> list[list[str]]:
        """Each sentence as it comes back with no edit."""
        return self.decode(self.encode(sentences), sentences)

    def save(self, path: Path) -> None:
        description = _Description(corpus=self.corpus, settings=self.settings)
        with create_model_folder(path, KIND, description, self.vocabulary) as draft:
            save_weights(self.network, draft)

    @classmethod
    def load(cls, path: Path, device: torch.device = CPU) -> "Autoencoder":
        description, vocabulary = open_model_folder(path, KIND, _Description)
        autoencoder = cls(description.corpus, description.settings, vocabulary)
        load_weights(autoencoder.network, path)
        autoencoder.network.to(device)
        return autoencoder
