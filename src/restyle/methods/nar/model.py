"""A trained AR or NAR model in torch."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import torch
from torch import Tensor

from restyle.core.model_folder import create_model_folder, open_model_folder
from restyle.core.vocabulary import END, PAD, UNK, Vocabulary
from restyle.data.corpus import CorpusInfo
from restyle.methods.nar.base import GRAPH, KIND, Description, TextModel
from restyle.methods.nar.decoding import OnePass, decode_autoregressive, decode_length_candidates
from restyle.methods.nar.network import StyleTransformer
from restyle.methods.nar.settings import RESCORER, NarSettings
from restyle.nn.batching import map_by_length
from restyle.nn.devices import CPU
from restyle.nn.layers import load_weights, save_weights
from restyle.nn.tracing import trace


class NarModel(TextModel):
    """A model of any of Ma and Li's variants, the AR teacher included."""

    def __init__(self, corpus: CorpusInfo, settings: NarSettings, vocabulary: Vocabulary) -> None:
        super().__init__(corpus, settings, vocabulary)
        self.network = StyleTransformer(
            settings.network, len(vocabulary), len(corpus.styles), autoregressive=settings.autoregressive
        )
        self.rescorer: NarModel | None = None

    def _decode(self, rows: Sequence[Sequence[int]], style: int, *, sample: bool) -> list[list[int]]:
        decoding = self.settings.decoding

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

        device = self.network.output_bias.device
        # A CPU is fastest on what fits its cache. A NAR pass holds every position of every length, and an AR step one.
        tokens = 16_384 if device.type == "cuda" else 4096 if self.settings.autoregressive else 256
        return map_by_length(rows, decode, device, tokens)

    def passes(self, output: str) -> int:
        return super().passes(output) + bool(self.rescorer)

    def save(self, path: Path) -> None:
        description = Description(corpus=self.corpus, settings=self.settings)
        with create_model_folder(path, KIND, description, self.vocabulary) as draft:
            save_weights(self.network, draft)
            if not (self.settings.autoregressive or self.settings.iterative):
                tokens = [[UNK, UNK, UNK, END], [UNK, END, PAD, PAD]]
                example = {"tokens": tokens, "style": 0, "rows": [0, 0, 1], "lengths": [3, 5, 2]}
                inputs = {name: torch.tensor(values) for name, values in example.items()}
                trace(OnePass(deepcopy(self.network).cpu()), inputs, draft / GRAPH, self.sizes)

    @classmethod
    def load(cls, path: Path, device: torch.device = CPU) -> "NarModel":
        description, vocabulary = open_model_folder(path, KIND, Description)
        model = cls(description.corpus, description.settings, vocabulary)
        load_weights(model.network, path, device)
        if description.rescored:
            model.rescorer = cls.load(path / RESCORER, device)
        return model
