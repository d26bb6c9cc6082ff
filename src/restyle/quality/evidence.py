"""Running the judges on rewrites. What they find is cached, and weighed into scores afterwards."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from restyle.quality import meaning
from restyle.quality.fluency import fault
from restyle.quality.heads import apply, sigmoid
from restyle.quality.models import READER, SIMILARITY, TOXICITY
from restyle.quality.network import Floats, Network
from restyle.quality.opinions import opinions
from restyle.quality.reading import LAYERS, Reading, read
from restyle.quality.styles import NEUTRAL, REGISTERS, SENTIMENTS, LearntStyle, formality
from restyle.quality.text import masks_numbers, plain, typed


class Rewrite(NamedTuple):
    source: str
    output: str
    to: str | None


class Evidence(NamedTuple):
    has_words: float
    """0 for an output that has lost every word, and otherwise 1."""
    source_style: float
    output_style: float
    """Higher is nearer the target, on the scale of that style's judge."""
    leftover: float
    similarity: float
    alignment: float
    facts: float
    source_fault: float
    output_fault: float


class Witnesses:
    """A network is fetched only if some rewrite needs it."""

    def __init__(self, folder: Path, learnt: Mapping[str, LearntStyle]) -> None:
        self.reader, self.learnt = Network(READER, folder, LAYERS), learnt
        self.similarity, self.toxicity = Network(SIMILARITY, folder), Network(TOXICITY, folder)
        self._toxic_words: dict[str, bool] = {}

    def examine(self, rewrites: Sequence[Rewrite]) -> list[Evidence]:
        texts = {text: plain(text) for rewrite in rewrites for text in (rewrite.source, rewrite.output)}
        readings = self._read(texts.values())
        pairs = [(readings[texts[rewrite.source]], readings[texts[rewrite.output]]) for rewrite in rewrites]
        asked = [self._set_aside(*pair, rewrite.to) for rewrite, pair in zip(rewrites, pairs, strict=True)]
        rests = [rest for rest, _ in asked]
        differing = sorted({rest for rest in rests if rest[0] != rest[1]})
        similarity = dict(zip(differing, sigmoid(self.similarity.logits(differing)).ravel(), strict=True))
        return [
            Evidence(
                float(bool(output.spans) or source.text == output.text != ""),
                *style,
                float(similarity.get(rest, 1)),
                1 if source.text == output.text else meaning.alignment(source, output, *aside),
                self._facts(rewrite, source, output),
                fault(source),
                fault(output),
            )
            for rewrite, (source, output), (rest, aside), style in zip(
                rewrites, pairs, asked, self._styles(rewrites, pairs), strict=True
            )
        ]

    def _read(self, texts: Iterable[str]) -> dict[str, Reading]:
        return {reading.text: reading for reading in read(self.reader, sorted(set(texts)))}

    def _styles(
        self, rewrites: Sequence[Rewrite], pairs: Sequence[tuple[Reading, Reading]]
    ) -> list[tuple[float, float, float]]:
        """`source_style`, `output_style` and `leftover`."""
        # A user's style may lie in case or punctuation, so it is judged on the text as typed.
        as_typed = self._read(typed(text) for *texts, to in rewrites if to in self.learnt for text in texts if text)
        detoxified = sorted({plain(output) for _, output, to in rewrites if to == NEUTRAL and to not in self.learnt})
        toxicity = dict(zip(detoxified, self.toxicity.logits(detoxified)[:, 0].tolist(), strict=True))
        found = []
        for (*texts, to), (source, output) in zip(rewrites, pairs, strict=True):
            before = after = leftover = 0.0
            if to and to in self.learnt:
                head = self.learnt[to].head
                before, after = (float(apply(head, as_typed[typed(text)].register)) if text else 0 for text in texts)
            elif to in SENTIMENTS:
                before, after = (SENTIMENTS[to] * opinions(reading).sentiment for reading in (source, output))
                leftover = opinions(output).strongest(-SENTIMENTS[to])
            elif to in REGISTERS:
                before, after = (REGISTERS[to] * formality(*each) for each in zip(texts, (source, output), strict=True))
            elif to == NEUTRAL:
                after = -toxicity[output.text]
            found.append((before, after, leftover))
        return found

    def _set_aside(
        self, source: Reading, output: Reading, to: str | None
    ) -> tuple[tuple[str, str], tuple[Floats, Floats]]:
        """The two texts without the words that were meant to change, and how much each word is such a one."""
        old, new = set[int](), set[int]()
        before, after = (np.zeros(len(reading.spans), dtype=np.float32) for reading in (source, output))
        if to is None or to in SENTIMENTS:
            old, new = meaning.changed_opinions(source, output)
            before, after = opinions(source).strength, opinions(output).strength
        elif to == NEUTRAL:
            # Only a swear word that simply went. People count an insult that is replaced as a part of the meaning.
            old = {place for place, word in meaning.dropped_words(source, output).items() if self._is_toxic(word)}
            before[list(old)] = 1
        return (meaning.without(source, old), meaning.without(output, new)), (before, after)

    def _is_toxic(self, word: str) -> bool:
        if word not in self._toxic_words:
            self._toxic_words[word] = bool(self.toxicity.logits([word])[0, 0] > 0)
        return self._toxic_words[word]

    def _facts(self, rewrite: Rewrite, source: Reading, output: Reading) -> float:
        masked = masks_numbers(rewrite.source) or masks_numbers(rewrite.output)
        old, new = ([word for word in each.words if not (masked and word[0].isdigit())] for each in (source, output))
        return meaning.facts_kept(old, new, self._is_name)

    def _is_name(self, word: str) -> bool:
        """Whether the reader's vocabulary has it far earlier with a capital. The text's own case may be lost."""
        capital, lower = (encoding.ids[1:-1] for encoding in self.reader.encode([word.capitalize(), word]))
        return len(word) > 2 and len(capital) == 1 and (len(lower) > 1 or 3 * capital[0] < lower[0])
