"""The TextCNN style classifier (Kim 2014). The guide, the selector and the judge are three of these, trained apart."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.core.errors import style_index
from restyle.core.model_folder import open_model_folder
from restyle.core.params import Schema
from restyle.core.vocabulary import END, PAD, UNK, Vocabulary
from restyle.data.corpus import Corpus, CorpusInfo, Example
from restyle.nn.batching import LengthBatches, map_by_length, pad, to_device
from restyle.nn.devices import CPU, device_of, reseed
from restyle.nn.layers import load_weights, save_network
from restyle.nn.loop import Curve, Session, train
from restyle.nn.settings import ClassifierSettings


class TextCNN(nn.Module):
    def __init__(self, settings: ClassifierSettings, words: int, styles: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, settings.embedding_size)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(settings.embedding_size, settings.filters, width, padding=width // 2) for width in settings.widths
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(settings.filters * len(settings.widths), styles)

    def forward(self, tokens: Tensor) -> Tensor:
        """Return style logits [batch, styles] for tokens [batch, length]."""
        return self.read_embeddings(self.embedding(tokens), tokens != PAD)

    def read_embeddings(self, embeddings: Tensor, real: Tensor) -> Tensor:
        """Classify embeddings [batch, length, size], which may be mixtures. `real` is false at padding."""
        real = real[:, None, :]
        channels = embeddings.transpose(1, 2) * real
        features = [(layer(channels)[..., : real.shape[-1]].relu() * real).amax(-1) for layer in self.convolutions]
        return self.output(self.dropout(torch.cat(features, dim=1)))


class _Description(Schema):
    corpus: CorpusInfo
    settings: ClassifierSettings


class Classifier:
    """A TextCNN with its vocabulary: text in, styles out."""

    def __init__(self, corpus: CorpusInfo, settings: ClassifierSettings, vocabulary: Vocabulary) -> None:
        self.corpus, self.settings, self.vocabulary = corpus, settings, vocabulary
        self.network = TextCNN(settings, len(vocabulary), len(corpus.styles))
        self.is_acceptable: Callable[[Example, str], bool] | None = None
        """For a selector, an optional check that a rewrite keeps its meaning and reads well."""

    def probabilities(self, texts: Sequence[str]) -> list[list[float]]:
        """Return each text's probability of each style."""
        rows = [self.vocabulary.encode(self.corpus.tokenizer.words(text)) for text in texts]
        return map_by_length(rows, lambda tokens: self.network(tokens).softmax(-1).tolist(), device_of(self.network))

    def hits(self, texts: Sequence[str], styles: Sequence[str]) -> list[bool]:
        """Return whether each text is put in its wanted style. An empty text has no style."""
        return [
            bool(text.strip()) and max(row) == row[style_index(self.corpus.styles, style)]
            for text, style, row in zip(texts, styles, self.probabilities(texts), strict=True)
        ]

    def save(self, path: Path) -> None:
        description = _Description(corpus=self.corpus, settings=self.settings)
        save_network(self.network, path, "textcnn", description, self.vocabulary)

    @classmethod
    def load(cls, path: Path, device: torch.device = CPU) -> "Classifier":
        description, vocabulary = open_model_folder(path, "textcnn", _Description)
        classifier = cls(description.corpus, description.settings, vocabulary)
        load_weights(classifier.network, path, device)
        classifier.network.requires_grad_(False)
        return classifier


class TextCnnTask:
    def __init__(self, classifier: Classifier, corpus: Corpus, sentences: list[list[list[str]]]) -> None:
        self.classifier, self.network, self.dev = classifier, classifier.network, corpus.dev
        self.rows = [classifier.vocabulary.encode(words) for words in chain(*sentences)]
        sizes = torch.tensor([len(style) for style in sentences])
        self.labels = torch.repeat_interleave(sizes)
        # Each style weighs the same, so that the larger one is not the answer to every doubtful sentence.
        self.weights = (sizes.float().mean() / sizes).to(device_of(self.network))
        settings = classifier.settings
        self.batches = LengthBatches([len(row) for row in self.rows], settings.train.batch_size, settings.seed)

    def losses(self, step: int) -> dict[str, Tensor]:
        batch, device = self.batches[step], device_of(self.network)
        tokens = pad([self.rows[row] for row in batch], device)
        dropped = (torch.rand(tokens.shape, device=device) < self.classifier.settings.word_dropout) & (tokens > END)
        logits = self.network(tokens.masked_fill(dropped, UNK))
        return {"style": functional.cross_entropy(logits.float(), to_device(self.labels[batch], device), self.weights)}

    def evaluate(self) -> dict[str, float]:
        recalls = [
            sum(self.classifier.hits(lines, [style] * len(lines))) / len(lines) for style, lines in self.dev.items()
        ]
        return {"score": 100 * sum(recalls) / len(recalls)}


def train_classifier(corpus: Corpus, settings: ClassifierSettings, session: Session) -> tuple[Classifier, Curve]:
    """Train on the training text, and keep the weights of the best mean accuracy over the styles on dev."""
    sentences = corpus.words()
    reseed(session.device, settings.seed)
    classifier = Classifier(corpus.info, settings, Vocabulary.build(chain(*sentences), settings.vocabulary))
    classifier.network.to(session.device)
    return classifier, train(TextCnnTask(classifier, corpus, sentences), settings.train, settings.seed, session)
