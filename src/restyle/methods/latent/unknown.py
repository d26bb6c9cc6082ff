"""Putting back the words that the vocabulary lacks."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from restyle.text.vocabulary import END, UNK, Vocabulary


def restore_words(output: Sequence[int], source: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """The words of `output`, up to END. Each UNK becomes one of the source's unknown words, while they last.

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
