"""What a model of Ma and Li's does with text, whichever engine runs its network."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from restyle.core.errors import style_index
from restyle.core.params import Schema
from restyle.core.vocabulary import Vocabulary
from restyle.data.corpus import CorpusInfo
from restyle.methods.nar.settings import InferenceSettings, NarSettings
from restyle.methods.nar.unknown_words import output_words

KIND = "nar"
GRAPH = "network.onnx"
"""The folder of a model that decodes in one pass also holds its network in this file."""


class Description(Schema):
    corpus: CorpusInfo
    settings: NarSettings
    rescored: bool = False
    """Whether the folder holds an AR model too, which chooses the length."""


class TextModel(ABC):
    def __init__(self, corpus: CorpusInfo, settings: NarSettings, vocabulary: Vocabulary) -> None:
        self.corpus, self.settings, self.vocabulary = corpus, settings, vocabulary
        self.sizes = f"{len(vocabulary)} words, {len(corpus.styles)} styles"

    def transfer(self, texts: Sequence[str], to: str, *, sample: bool = False) -> list[str]:
        """Rewrite each sentence in the style `to`, as lower-case tokens. Only an AR model can `sample`."""
        style, sentences = style_index(self.corpus.styles, to), [self.corpus.tokenizer.words(text) for text in texts]
        outputs = self._decode(list(map(self.vocabulary.encode, sentences)), style, sample=sample)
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
        return self.settings.decoding.iterations if self.settings.iterative else 1

    @abstractmethod
    def _decode(self, rows: Sequence[Sequence[int]], style: int, *, sample: bool) -> list[list[int]]:
        """Turn each row of tokens, which ends in END, into the output's words."""
