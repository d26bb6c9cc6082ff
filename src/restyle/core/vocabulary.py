"""Words and their indices."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat
from sys import intern

from pydantic import PositiveInt

from restyle.core.params import Schema

SPECIALS = ("<pad>", "<unk>", "</s>", "<mask>")
PAD, UNK, END, MASK = range(len(SPECIALS))


class VocabularySettings(Schema):
    size: PositiveInt | None
    """Keep this many of the commonest words; None keeps all."""
    min_count: PositiveInt


class Vocabulary:
    """The special symbols, then `words`."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(map(intern, words))
        self.symbols = [*SPECIALS, *self.words]
        self._indices = {word: index for index, word in enumerate(self.words, len(SPECIALS))}

    @classmethod
    def build(cls, sentences: Iterable[Sequence[str]], settings: VocabularySettings) -> "Vocabulary":
        """Number the words, commonest first. Ties go by spelling, so that the order of the text does not matter."""
        counts = Counter(word for sentence in sentences for word in sentence)
        ranked = sorted(counts, key=lambda word: (-counts[word], word))
        return cls([word for word in ranked if counts[word] >= settings.min_count][: settings.size])

    def __len__(self) -> int:
        return len(self.symbols)

    def __contains__(self, word: str) -> bool:
        return word in self._indices

    def index(self, word: str) -> int:
        """Return a word's index, or UNK. Text that spells a special symbol is just an unknown word."""
        return self._indices.get(word, UNK)

    def encode(self, words: Iterable[str]) -> list[int]:
        """Return the indices of `words`, then END."""
        return [*map(self._indices.get, words, repeat(UNK)), END]
