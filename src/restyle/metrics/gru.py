"""The GRU language model behind Ma and Li's perplexity."""

import math
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.core.model_folder import open_model_folder
from restyle.core.vocabulary import END, Vocabulary
from restyle.data.corpus import Corpus
from restyle.metrics.settings import GruSettings
from restyle.nn.batching import LengthBatches, map_by_length, pad
from restyle.nn.devices import CPU, device_of, reseed
from restyle.nn.layers import load_weights, save_network, sentence_losses
from restyle.nn.loop import Curve, Session, train


class GruLanguageModel(nn.Module):
    """One GRU layer, whose state is projected onto the embeddings to predict the next word."""

    def __init__(self, settings: GruSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        self.embedding = nn.Embedding(len(vocabulary), settings.embedding_size)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.gru = nn.GRU(settings.embedding_size, settings.hidden, batch_first=True)
        self.dropout = nn.Dropout(settings.dropout)
        self.projection = nn.Linear(settings.hidden, settings.embedding_size)
        self.bias = nn.Parameter(torch.zeros(len(vocabulary)))

    def forward(self, tokens: Tensor) -> Tensor:
        """Return each sentence's mean token loss [batch], END included, for tokens [batch, length]."""
        states, _ = self.gru(self.embedding(functional.pad(tokens[:, :-1], (1, 0), value=END)))
        logits = functional.linear(self.projection(self.dropout(states)), self.embedding.weight, self.bias)
        return sentence_losses(logits, tokens)

    def perplexity(self, sentences: Sequence[Sequence[str]]) -> float:
        """Return exp of the mean over sentences of the loss per token."""
        return math.exp(fmean(self.losses(sentences)))

    def losses(self, sentences: Sequence[Sequence[str]]) -> list[float]:
        """Return each sentence's loss per token."""
        rows = [self.vocabulary.encode(words) for words in sentences]
        return map_by_length(rows, lambda tokens: self(tokens).tolist(), device_of(self))

    def save(self, path: Path) -> None:
        save_network(self, path, "gru", self.settings, self.vocabulary)

    @classmethod
    def load(cls, path: Path, device: torch.device = CPU) -> "GruLanguageModel":
        model = cls(*open_model_folder(path, "gru", GruSettings))
        load_weights(model, path, device)
        return model


class GruTask:
    def __init__(self, network: GruLanguageModel, sentences: list[list[str]], dev: list[list[str]]) -> None:
        self.network, self.dev = network, dev
        self.rows = [network.vocabulary.encode(words) for words in sentences]
        settings = network.settings
        self.batches = LengthBatches([len(row) for row in self.rows], settings.train.batch_size, settings.seed)

    def losses(self, step: int) -> dict[str, Tensor]:
        tokens = pad([self.rows[row] for row in self.batches[step]], device_of(self.network))
        return {"language": self.network(tokens).mean()}

    def evaluate(self) -> dict[str, float]:
        perplexity = self.network.perplexity(self.dev)
        return {"score": -perplexity, "perplexity": perplexity}


def train_gru(corpus: Corpus, settings: GruSettings, session: Session) -> tuple[GruLanguageModel, Curve]:
    """Train on the text of all styles, and keep the weights of the lowest dev perplexity."""
    sentences, dev = (list(chain(*corpus.words(split))) for split in ("train", "dev"))
    reseed(session.device, settings.seed)
    model = GruLanguageModel(settings, Vocabulary.build(sentences, settings.vocabulary)).to(session.device)
    return model, train(GruTask(model, sentences, dev), settings.train, settings.seed, session)
