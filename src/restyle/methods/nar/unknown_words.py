"""From a model's output tokens to words."""

from collections.abc import Sequence

from restyle.core.vocabulary import UNK, Vocabulary


def output_words(output: Sequence[int], source: Sequence[str], vocabulary: Vocabulary) -> list[str]:
    """Return the words of `output`. Each UNK becomes an unknown word of the source, by position, or nothing."""
    unknown = [position for position, word in enumerate(source) if word not in vocabulary]
    still_to_fill = output.count(UNK)
    words = []
    for position, index in enumerate(output):
        if index != UNK:
            words.append(vocabulary.symbols[index])
            continue
        # Skip over only as many unknown words as the later UNKs can spare.
        if choices := unknown[: max(1, len(unknown) - still_to_fill + 1)]:
            place = position * len(source) / len(output)
            nearest = min((abs(choice - place), choice) for choice in choices)[1]
            words.append(source[nearest])
            unknown = unknown[unknown.index(nearest) + 1 :]
        still_to_fill -= 1
    return words
