"""Planting a fault in a sentence, so that a network can learn to see one. Without spaces, a character is a word."""

import random

_MOST_DROPPED = 5


def _words(text: str, *others: str) -> tuple[str, list[list[str]]]:
    space = " " if " " in text or text.isascii() else ""
    return space, [line.split() if space else list(line) for line in (text, *others)]


def damaged(text: str, other: str, rng: random.Random) -> str:
    """Replace a word with one of the other text, or insert one, or drop one."""
    space, (words, spare) = _words(text, other)
    place, word = rng.randrange(len(words)), rng.choice(spare).strip(".,!?") or rng.choice(words)
    ending = words[place][len(words[place].rstrip(".,!?")) :]
    words[place : place + 1] = rng.choice([[word + ending], [word + ending], [word, words[place]], []])
    return space.join(words) or text


def shortened(text: str, rng: random.Random) -> str:
    """Drop a run of words, but never the first or the last."""
    space, (words,) = _words(text)
    if len(words) < 3:
        return text
    start = rng.randrange(1, len(words) - 1)
    return space.join(words[:start] + words[min(start + rng.randint(2, _MOST_DROPPED), len(words) - 1) :])
