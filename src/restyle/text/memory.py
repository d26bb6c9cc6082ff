"""Remembering what was worked out about a word, since text repeats its words."""

from collections.abc import Callable
from typing import TypeVar

_MOST_WORDS = 50_000
_LONGEST_WORD = 24

T = TypeVar("T")


class WordMemory(dict[str, T]):
    """`memory[word]` is `work(word)`, in bounded memory.

    Unlike `lru_cache`, it also bounds the size of an entry: a script without spaces makes one word of a whole line.
    """

    def __init__(self, work: Callable[[str], T]) -> None:
        self._work = work

    def __missing__(self, word: str) -> T:
        result = self._work(word)
        if len(word) <= _LONGEST_WORD:
            if len(self) >= _MOST_WORDS:
                self.clear()
            self[word] = result
        return result
