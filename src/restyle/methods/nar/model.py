"""A trained AR or NAR model: text in, text out."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from restyle.core.errors import style_index
from restyle.core.model_folder import open_model_folder
from restyle.core.params import Schema
from restyle.core.vocabulary import END, Vocabulary
from restyle.data.corpus import CorpusInfo
from restyle.methods.nar.decoding import decode_autoregressive, decode_length_candidates
from restyle.methods.nar.network import StyleTransformer
from restyle.methods.nar.settings import RESCORER, InferenceSettings, NarSettings
from restyle.methods.nar.unknown_words import output_words
from restyle.nn.batching import map_by_length
from restyle.nn.devices import CPU
from restyle.nn.layers import load_weights, save_network

KIND = "nar"


class _Description(Schema):
    corpus: CorpusInfo
    settings: NarSettings
    rescored: bool = False
    """Whether the folder holds an AR model too, which chooses the length."""


class NarModel:
    """A model of any of Ma and Li's variants, the AR teacher included."""

    def __init__(self, corpus: CorpusInfo, settings: NarSettings, vocabulary: Vocabulary) -> None:
        self.corpus, self.settings, self.vocabulary = corpus, settings, vocabulary
        self.network = StyleTransformer(
            settings.network, len(vocabulary), len(corpus.styles), autoregressive=settings.autoregressive
        )
        self.rescorer: NarModel | None = None

    def transfer(self, texts: Sequence[str], to: str, *, sample: bool = False) -> list[str]:
        """Rewrite each sentence in the style `to`, as lower-case tokens. Only an AR model can `sample`."""
        style, decoding = style_index(self.corpus.styles, to), self.settings.decoding

        def decode(tokens: Tensor) -> list[list[int]]:
            network, source = self.network, self.network.encode(tokens)
            if self.settings.autoregressive:
                written = decode_autoregressive(network, source, style, decoding.extra_tokens, sample=sample)
            else:
                rescorer = self.rescorer.network if self.rescorer else None
                written = decode_length_candidates(
                    network, source, style, decoding, iterative=self.settings.iterative, rescorer=rescorer
                )
            return [row[: row.index(END)] for row in written.tolist()]

        sentences = [self.corpus.tokenizer.words(text) for text in texts]
        rows = [self.vocabulary.encode(words) for words in sentences]
        device = self.network.output_bias.device
        # A CPU is fastest on what fits its cache. A NAR pass holds every position of every length, and an AR step one.
        tokens = 16_384 if device.type == "cuda" else 4096 if self.settings.autoregressive else 256
        outputs = map_by_length(rows, decode, device, tokens)
        return [
            " ".join(output_words(output, words, self.vocabulary)) if words else ""
            for output, words in zip(outputs, sentences, strict=True)
        ]

    def decode_with(self, inference: InferenceSettings) -> None:
        """Change K, B or the choice of length. The weights serve any."""
        decoding = self.settings.decoding.model_copy(update=inference.model_dump(exclude_none=True))
        self.settings = self.settings.model_copy(update={"decoding": decoding})

    def passes(self, output: str) -> int:
        """Return how many runs of the decoder, one after another, it takes to write `output`."""
        if self.settings.autoregressive:
            return len(output.split()) + 1
        return (self.settings.decoding.iterations if self.settings.iterative else 1) + bool(self.rescorer)

    def save(self, path: Path) -> None:
        description = _Description(corpus=self.corpus, settings=self.settings)
        save_network(self.network, path, KIND, description, self.vocabulary)

    @classmethod
    def load(cls, path: Path, device: torch.device = CPU) -> "NarModel":
        description, vocabulary = open_model_folder(path, KIND, _Description)
        model = cls(description.corpus, description.settings, vocabulary)
        load_weights(model.network, path, device)
        if description.rescored:
            model.rescorer = cls.load(path / RESCORER, device)
        return model
