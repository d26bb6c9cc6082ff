"""The judges that fastText trains: a style classifier, and vectors for word mover's distance (Kusner et al. 2015)."""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import fasttext
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from restyle.core.errors import RestyleError
from restyle.core.model_folder import WEIGHTS, create_model_folder, open_model_folder, reporting_damage
from restyle.core.storage import whole_file, write_lines
from restyle.core.vocabulary import SPECIALS, Vocabulary
from restyle.data.corpus import Corpus
from restyle.metrics.settings import FastTextSettings, VectorSettings

UNRELATED = math.sqrt(2)
"""The distance between unit vectors at right angles."""


class WordVectors:
    """One row of `vectors` for each of the vocabulary's words."""

    def __init__(self, settings: VectorSettings, vocabulary: Vocabulary, vectors: NDArray[np.float32]) -> None:
        self.settings, self.vocabulary, self.vectors = settings, vocabulary, vectors
        directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
        self._directions = np.vstack([np.zeros((len(SPECIALS), vectors.shape[1])), directions])

    def distance(self, first: Sequence[str], second: Sequence[str]) -> float:
        """Return the least mean distance that moves one bag of words onto the other, from 0 to 2.

        An unknown word is unrelated to every word but itself, and so is an empty sentence.
        """
        import ot  # It loads torch and scikit-learn, which training the vectors does not need.

        if not first or not second:
            return UNRELATED if first or second else 0.0
        left, right = (self._directions[[self.vocabulary.index(word) for word in words]] for words in (first, second))
        costs = np.sqrt((2 - 2 * left @ right.T).clip(min=0))
        costs[np.equal.outer(np.array(first), np.array(second))] = 0
        return float(ot.emd2(ot.unif(len(first)), ot.unif(len(second)), costs))

    def save(self, path: Path) -> None:
        with create_model_folder(path, "vectors", self.settings, self.vocabulary) as draft:
            (draft / "weights.safetensors").write_bytes(save({"vectors": self.vectors}))

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        settings, vocabulary = open_model_folder(path, "vectors", VectorSettings)
        with reporting_damage(path, SafetensorError, KeyError, ValueError, file=WEIGHTS):
            vectors = load_file(path / "weights.safetensors")["vectors"]
            return cls(settings, vocabulary, vectors.reshape(len(vocabulary.words), settings.dimension))


# The tokeniser writes no capitals, so no word of a corpus can pass for a label.
_LABEL = "STYLE_"


@contextmanager
def _training_file(lines: list[str], seed: int) -> Iterator[str]:
    """Write the lines to a file with the styles mixed, since fastText reads its file in order."""
    with TemporaryDirectory() as folder:
        write_lines(Path(folder, "train.txt"), random.Random(seed).sample(lines, len(lines)))
        yield f"{folder}/train.txt"


def train_fasttext(corpus: Corpus, settings: FastTextSettings, path: Path) -> None:
    """Train the classifier on one thread, which makes it repeatable, and save it in fastText's own format."""
    lines = [f"{_LABEL}{style} {line}" for style, lines in corpus.train.items() for line in lines]
    with _training_file(lines, settings.seed) as text, whole_file(path) as draft:
        fasttext.train_supervised(
            text,
            label=_LABEL,
            dim=settings.dimension,
            epoch=settings.epochs,
            lr=settings.learning_rate,
            wordNgrams=settings.word_ngrams,
            bucket=settings.buckets,
            seed=settings.seed,
            thread=1,
            verbose=0,
        ).save_model(str(draft))


class FastTextJudge:
    def __init__(self, path: Path) -> None:
        self._model = fasttext.load_model(str(path))

    def hits(self, lines: Sequence[str], styles: Sequence[str]) -> list[bool]:
        """Return whether each normalised line is put in its wanted style. An empty line has no style."""
        labels, _ = self._model.predict(list(lines))
        return [
            bool(line) and list(found) == [_LABEL + style]
            for line, style, found in zip(lines, styles, labels, strict=True)
        ]


def train_vectors(corpus: Corpus, settings: VectorSettings) -> WordVectors:
    """Train skip-gram vectors of whole words, on the training text of all styles."""
    with _training_file([line for lines in corpus.train.values() for line in lines], settings.seed) as text:
        try:
            model = fasttext.train_unsupervised(
                text,
                model="skipgram",
                label=_LABEL,
                dim=settings.dimension,
                epoch=settings.epochs,
                minCount=settings.min_count,
                maxn=0,
                thread=1,
                verbose=0,
            )
        except ValueError as error:
            raise RestyleError(f"No word vectors could be trained ({error}). Lower judges.vectors.min_count.") from None
    return WordVectors(
        settings, Vocabulary(model.words), np.stack([model.get_word_vector(word) for word in model.words])
    )
