"""Making an adapter's lessons from pairs: rewrites, labels, and checks of right and of spoilt rewrites."""

import random
from collections.abc import Iterator, Mapping, Sequence

import regex

from restyle.data.corpus import Pair
from restyle.methods.adapter.prompts import MOST_TOKENS, Grade, Need, Tokens
from restyle.methods.adapter.training import Lesson
from restyle.methods.seq2seq.damage import damaged, shortened
from restyle.text.alignment import changes_between
from restyle.text.edits import apply_changes
from restyle.text.masking import as_shown
from restyle.text.model_input import ModelInput

_IN_STYLE, _OTHER_STYLE = 0.3, 0.1
"""The chance that a pair also gives a label of each kind."""
_RIGHT, _SPOILT, _BACKWARDS = 0.3, 0.2, 0.1
"""The same for checks. One of the pair read backwards teaches that a sound rewrite can lead away from the style."""
_CAPITAL = regex.compile(r"^\p{Ll}|\bi\b")


def can_write(tokens: Tokens, pair: Pair) -> bool:
    """Return whether the pair is short enough, and the network can spell the letters that it brings in."""
    new = "".join(change.text for change in changes_between(pair.source, pair.target))
    spelt = all(tokens.spelling(letter) == letter for letter in new if letter.isalpha())
    return spelt and max(len(tokens.ids(side)) for side in pair[:2]) <= MOST_TOKENS


def spoilt(source: str, target: str, other: str, rng: random.Random) -> tuple[str, Grade]:
    """Return a rewrite with one kind of fault. `other` is any sentence to take a stray word from."""
    changes, kind = changes_between(source, target), rng.random()
    if kind < 0.3:
        return shortened(target, rng), Grade.MEANING
    if kind < 0.6:
        return damaged(target, other, rng), Grade.LANGUAGE
    if len(changes) < 2:
        return damaged(source, other, rng), Grade.STYLE
    return apply_changes(source, sorted(rng.sample(changes, len(changes) // 2))), Grade.STYLE


def lessons_of(
    pairs: Sequence[Pair], lines: Mapping[str, Sequence[str]], tokens: Tokens, rng: random.Random, *, lowercase: bool
) -> Iterator[Lesson]:
    """Yield each pair's lessons. The labels are of `lines`, which are real sentences by style.

    With `lowercase`, half of the lessons get capitals, or the network would learn to take a user's away.
    """
    for source, target, style, to in pairs:
        texts = [source, target, rng.choice(lines[to]), rng.choice(lines[style])]
        if lowercase and rng.random() < 0.5:
            texts = [_CAPITAL.sub(lambda letter: letter[0].upper(), text) for text in texts]
        old, new, fine, other = (ModelInput.of(as_shown(text), tokens.spelling, calm=False).text for text in texts)
        if old == new or not (old and new and other):
            yield Lesson.label(tokens, old, to, Need.IN_STYLE if source == target else Need.CHANGE)
            continue
        yield Lesson.pair(tokens, old, to, new, opinion=True)
        for text, need, chance in ((fine, Need.IN_STYLE, _IN_STYLE), (other, Need.CHANGE, _OTHER_STYLE)):
            if rng.random() < chance and len(tokens.ids(text)) <= MOST_TOKENS:
                yield Lesson.label(tokens, text, to, need)
        if rng.random() < _RIGHT:
            yield Lesson.check(tokens, old, to, new, Grade.KEEPABLE)
        if rng.random() < _SPOILT and (wrong := spoilt(old, new, other, rng))[0] != new:
            yield Lesson.check(tokens, old, to, *wrong)
        if rng.random() < _BACKWARDS:
            yield Lesson.check(tokens, new, to, old, Grade.STYLE)
