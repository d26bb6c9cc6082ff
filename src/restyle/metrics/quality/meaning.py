"""`meaning`: what an output keeps of its source, once the words that had to change are set aside."""

from collections.abc import Callable, Collection, Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from restyle.metrics.quality.encoding import EncodedText, plain
from restyle.metrics.quality.heads import opinions
from restyle.metrics.quality.network import Floats

_OPINION, _BESIDE_OPINION = 0.3, 0.12
"""The strength at which a changed word counts as an opinion: alone, and in one change with such a word."""
_UNRELATED, _SAME = 0.2, 0.9
"""Cosines between two words' states."""
_STEM, _OTHER_WORD = 4, 0.85
_SWAPPED_FACT, _ONE_SIDED_FACT = 0.5, 0.8
_UNITS = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {
    **{word: str(value) for value, word in enumerate(f"{_UNITS} eighteen nineteen".split(), 2)},
    **{word: str(10 * value) for value, word in enumerate(_TENS.split(), 2)},
}


class WordChange(NamedTuple):
    """The places of some words of the source, and of those that stand for them in the output."""

    old: range
    new: range


def changes(source: EncodedText, output: EncodedText) -> list[WordChange]:
    steps = SequenceMatcher(None, source.words, output.words, autojunk=False).get_opcodes()
    return [WordChange(range(*places[:2]), range(*places[2:])) for step, *places in steps if step != "equal"]


def changed_opinions(source: EncodedText, output: EncodedText) -> tuple[set[int], set[int]]:
    """Return the places, in each text, of the words of opinion that differ."""
    before, after = opinions(source).strength, opinions(output).strength
    old, new = set[int](), set[int]()
    for change in changes(source, output):
        least = _BESIDE_OPINION if max([*before[change.old], *after[change.new]]) > _OPINION else _OPINION
        old |= {place for place in change.old if before[place] > least}
        new |= {place for place in change.new if after[place] > least}
    return old, new


def dropped_words(source: EncodedText, output: EncodedText) -> dict[int, str]:
    """Return the words that went with nothing in their stead, by place."""
    words = source.words
    return {place: words[place] for change in changes(source, output) if not change.new for place in change.old}


def without(encoded: EncodedText, places: Collection[int]) -> str:
    text = encoded.text
    for start, end in sorted((encoded.spans[place] for place in places), reverse=True):
        text = text[:start] + text[end:]
    return plain(text)


def alignment(source: EncodedText, output: EncodedText, source_aside: Floats, output_aside: Floats) -> float:
    """Return recall times precision of matching each word with its likest in the other text (Zhang et al. 2020).

    A word weighs less the commoner it is, and the more it is set aside, from 0 to 1.
    """
    if not source.spans or not output.spans:
        return 0
    match = ((source.middle @ output.middle.T - _UNRELATED) / (_SAME - _UNRELATED)).clip(0, 1)
    stems = [np.array([word[:_STEM] for word in text.words]) for text in (source, output)]
    match = np.where(np.equal.outer(*stems), match, _OTHER_WORD * match)

    def share(weights: Floats, matched: Floats) -> float:
        return float(1 - weights @ (1 - matched) / (weights.sum() + 0.5))

    recall = share(np.sqrt(source.rarity) * (1 - source_aside), match.max(axis=1))
    return recall * share(np.sqrt(output.rarity) * (1 - output_aside), match.max(axis=0))


def facts_kept(source: Iterable[str], output: Iterable[str], is_name: Callable[[str], bool]) -> float:
    """Return 1 if the two lists of words have the same numbers and names, and least where one replaces another."""
    old, new = ({_NUMBERS.get(word, word.removesuffix("'s")) for word in words} for words in (source, output))
    lost, invented = (any(word[0].isdigit() or is_name(word) for word in only) for only in (old - new, new - old))
    return _SWAPPED_FACT if lost and invented else _ONE_SIDED_FACT if lost or invented else 1


def meaning(similarity: float, aligned: float, facts: float) -> float:
    """Combine three measures from 0 to 1 into one."""
    return float((0.25 + 0.75 * similarity) * aligned**0.3 * facts)
