"""A trained auto-encoder, which turns text into latents and latents into text."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

import torch
from torch import Tensor

from restyle.core.model_folder import open_model_folder
from restyle.core.params import Schema
from restyle.core.vocabulary import END, UNK, Vocabulary
from restyle.data.corpus import CorpusInfo
from restyle.methods.latent.network import LatentTransformer
from restyle.methods.latent.settings import AutoencoderSettings
from restyle.nn.batching import map_by_length
from restyle.nn.devices import CPU, device_of
from restyle.nn.layers import load_weights, save_network


def restore_words(output: Sequence[int], source: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """Return the words of `output` up to END. Each UNK becomes an unknown word of the source, while they last.

    An edit can shift or drop part of a sentence, so an UNK first takes the word that has the same neighbours.
    """
    output = output[: output.index(END)]
    indices = [vocabulary.index(word) for word in source]
    blocks = SequenceMatcher(None, output, indices, autojunk=False).get_matching_blocks()
    origins = {start + step: origin + step for start, origin, size in blocks for step in range(size)}
    spare = iter([place for place, index in enumerate(indices) if index == UNK and place not in origins.values()])
    words = []
    for place, index in enumerate(output):
        if index != UNK:
            words.append(vocabulary.symbols[index])
        elif (origin := origins[place] if place in origins else next(spare, None)) is not None:
            words.append(source[origin])
    return words


KIND = "autoencoder"
Sentences = Sequence[Sequence[str]]
"""Each sentence is a sequence of words."""
_DECODE_ROWS = 256


class _Description(Schema):
    corpus: CorpusInfo
    settings: AutoencoderSettings


class Autoencoder:
    """An auto-encoder is plain or contrastive. The variants that differ only in their classifier share one."""

    def __init__(self, corpus: CorpusInfo, settings: AutoencoderSettings, vocabulary: Vocabulary) -> None:
        self.corpus, self.settings, self.vocabulary = corpus, settings, vocabulary
        self.network = LatentTransformer(settings.network, len(vocabulary))

    def encode(self, sentences: Sentences) -> Tensor:
        """Encode one or more sentences as z [sentences, latent size]."""
        rows = [self.vocabulary.encode(words) for words in sentences]
        return torch.stack(map_by_length(rows, lambda batch: list(self.network.encode(batch)), device_of(self.network)))

    def decode(self, latents: Tensor, sources: Sentences) -> list[list[str]]:
        """Decode each z. Its source only limits its length, and supplies the words that the vocabulary lacks."""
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
        """Encode and decode each sentence with no edit."""
        return self.decode(self.encode(sentences), sentences)

    def save(self, path: Path) -> None:
        description = _Description(corpus=self.corpus, settings=self.settings)
        save_network(self.network, path, KIND, description, self.vocabulary)

    @classmethod
    def load(cls, path: Path, device: torch.device = CPU) -> "Autoencoder":
        description, vocabulary = open_model_folder(path, KIND, _Description)
        autoencoder = cls(description.corpus, description.settings, vocabulary)
        load_weights(autoencoder.network, path, device)
        return autoencoder
