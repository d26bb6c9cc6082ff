"""The two judges that fastText trains: a style classifier, and word vectors."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import fasttext
import numpy as np

from restyle.core.errors import RestyleError
from restyle.metrics.settings import FastTextSettings, VectorSettings
from restyle.metrics.wmd import WordVectors
from restyle.store.atomic import whole_file, write_lines
from restyle.store.corpus import Corpus
from restyle.text.vocabulary import Vocabulary

# The tokeniser writes no capitals, so no word of a corpus can pass for a label.
_LABEL = "STYLE_"


@contextmanager
def _training_file(lines: list[str], seed: int) -> Iterator[str]:
    """fastText reads its file in order, so the styles have to be mixed."""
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
        """Whether each normalised line is put in its wanted style. An empty line has no style."""
        labels, _ = self._model.predict(list(lines))
        return [
            bool(line) and list(found) == [_LABEL + style]
            for line, style, found in zip(lines, styles, labels, strict=True)
        ]


def train_vectors(corpus: Corpus, settings: VectorSettings) -> WordVectors:
    """Skip-gram vectors of whole words, from the training text of all styles."""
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
