"""Trivial systems that show how much of a score comes free."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from restyle.data.corpus import Corpus, Example
from restyle.metrics.metric import SystemOutputs
from restyle.metrics.settings import YardstickSettings


class StyleWords:
    """How hard each word of the training text points from one style to another."""

    def __init__(self, corpus: Corpus, smoothing: float) -> None:
        self._counts = {style: Counter(" ".join(lines).split()) for style, lines in corpus.train.items()}
        self._totals = {style: counts.total() for style, counts in self._counts.items()}
        self._smoothing = smoothing * len(self._totals) / sum(self._totals.values())

    def pull(self, word: str, toward: str, away: str) -> float:
        """Return the log of the ratio of the word's smoothed rates in the two styles."""
        here, there = (self._counts[style][word] / self._totals[style] + self._smoothing for style in (toward, away))
        return math.log(here / there)

    def strongest(self, count: int, toward: str, away: str) -> list[str]:
        return sorted(self._counts[toward], key=lambda word: (-self.pull(word, toward, away), word))[:count]


def yardsticks(corpus: Corpus, examples: Sequence[Example], settings: YardstickSettings) -> dict[str, SystemOutputs]:
    """Write the outputs of `copy`, `append`, `delete`, and `human` where there are references."""
    words = StyleWords(corpus, settings.smoothing)
    directions = {(example.style, example.to) for example in examples}
    tails = {(style, to): words.strongest(settings.append_words, to, style) for style, to in directions}
    limit = math.log(settings.delete_ratio)
    outputs = {
        "copy": [example.source for example in examples],
        "append": [" ".join([example.source, *tails[example.style, example.to]]) for example in examples],
        "delete": [
            " ".join(word for word in example.source.split() if words.pull(word, example.style, example.to) < limit)
            for example in examples
        ],
    }
    trials = {name: SystemOutputs(lines, list(examples)) for name, lines in outputs.items()}
    if referenced := [example for example in examples if example.references]:
        others = [replace(example, references=example.references[1:], raw_reference=None) for example in referenced]
        trials["human"] = SystemOutputs([example.references[0] for example in referenced], others)
    return trials
