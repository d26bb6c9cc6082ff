"""Whether a rewrite keeps its meaning and reads well, by the words of the user's own text, in any language.

The checks are rough for one sentence, and only their rates over many are used.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from restyle.data.corpus import Corpus, Example
from restyle.nn.ngram import load_arpa, write_arpa
from restyle.text.units import is_plain_word, unit_words

_SENTENCES = 30_000
_FUNCTION_WORDS = 60
"""So many of the commonest words are taken to say nothing of the subject."""
_MARKS, _SETTLES = 2, 6
"""How many times commoner in one style a word must be, to belong to it, and to settle a sentence's style."""
_FEWEST_USES = 10
_STUMBLE = 2.0
"""The fall in a sentence's log10 probability, beyond what the rarity of its new words explains."""
_TOPICAL = 0.3
"""Styles differ by topic above this share of unshared words. Opposite reviews reach 0.26, and other things' 0.4."""


class HeuristicChecks(NamedTuple):
    turned: bool
    """No word is left that settles the old style."""
    kept: bool
    """No word is lost that says something and belongs to neither style."""
    fluent: bool


class RewriteHeuristics:
    def __init__(self, corpus: Corpus) -> None:
        tokenizer = corpus.info.tokenizer
        self._tokenizer = tokenizer.model_copy(update={"dictionary": tokenizer.characters})
        lines = {
            style: [self._words(line) for line in own[:: len(own) // _SENTENCES + 1]]
            for style, own in corpus.train.items()
        }
        self._counts = {style: Counter(chain(*own)) for style, own in lines.items()}
        self._totals = {style: counts.total() for style, counts in self._counts.items()}
        self._all = sum(self._counts.values(), Counter[str]())
        self._function_words = {word for word, _ in self._all.most_common(_FUNCTION_WORDS)}
        with TemporaryDirectory() as folder:
            write_arpa(chain(*lines.values()), 3, Path(folder, "text.arpa"))
            self._language = load_arpa(Path(folder, "text.arpa"))

    def check(self, example: Example, output: str) -> HeuristicChecks:
        old, new = self._words(example.source), self._words(output)

        def ratio(word: str) -> float:
            return self._ratio(word, example.style, example.to)

        return HeuristicChecks(
            not any(ratio(word) >= _SETTLES and self._all[word] >= _FEWEST_USES for word in new),
            all(ratio(word) >= _MARKS for word in self._content(set(old) - set(new))),
            self._fit(new) >= self._fit(old) - _STUMBLE,
        )

    def passes(self, example: Example, output: str) -> bool:
        return all(self.check(example, output))

    def topic_warnings(self) -> list[str]:
        """Warn if the classes look like topics. Styles share most of their words of content, and topics do not."""
        warnings = []
        for pair in combinations(self._counts, 2):
            share, words = self._unshared(*pair)
            if share > _TOPICAL:
                warnings.append(
                    f"'{pair[0]}' and '{pair[1]}' seem to differ by topic: {100 * share:.0f}% of their words of "
                    f"content are seldom found in the other, such as {', '.join(words[:6])}. A model would change "
                    "what a sentence is about. Give it texts on the same subjects, or pairs."
                )
        return warnings

    def _unshared(self, first: str, second: str) -> tuple[float, list[str]]:
        """Return the share of the words of content that belong to just one style, and those, commonest first."""
        uses = self._counts[first] + self._counts[second]
        words = self._content(word for word, count in uses.most_common() if count >= _FEWEST_USES)
        own = [word for word in words if not 1 / _SETTLES < self._ratio(word, first, second) < _SETTLES]
        return len(own) / max(_FUNCTION_WORDS, len(words)), own

    def _words(self, text: str) -> list[str]:
        """Split the text into whole words, even where the model's tokens are characters."""
        tokenizer = self._tokenizer
        return unit_words(tokenizer.normalize(tokenizer.detokenize(text) if tokenizer.characters else text), tokenizer)

    def _content(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if word not in self._function_words and is_plain_word(word)]

    def _ratio(self, word: str, style: str, other: str) -> float:
        smoothing = 1 / (self._totals[style] + self._totals[other])
        here, there = (self._counts[name][word] / self._totals[name] + smoothing for name in (style, other))
        return here / there

    def _fit(self, words: list[str]) -> float:
        """Return how much likelier the words are in this order than each on its own."""
        alone = sum(self._language.score(word, bos=False, eos=False) for word in words)
        return float(self._language.score(" ".join(words)) - alone)
