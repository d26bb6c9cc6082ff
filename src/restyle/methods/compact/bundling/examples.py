"""The default model's training examples, from the model-written lines in `written/` and from ParaDetox.

A line gives a sentence in two styles, as in `The soup was [cold|hot].` Sentiment is `[negative|positive]`, or
`[mixed|negative|positive]`. Formality is `[informal|formal]`, and toxicity `[toxic|neutral]`.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import regex

from restyle.data.corpus import Pair
from restyle.methods.compact.bundling import DATA
from restyle.methods.compact.model import MIXED, NO_STYLE
from restyle.methods.compact.training import TrainingExample
from restyle.text.alignment import keeps_facts, overlap, readable
from restyle.text.tokens import Tokenizer

STYLES = ["negative", "positive", "formal", "informal", "neutral"]
LABELS = [*STYLES, "toxic", MIXED, NO_STYLE]
WRITTEN = DATA / "written"
_BRACKET = regex.compile(r"\[([^\[\]]*)\]")
_SPARE_SPACE = regex.compile(r" (?=[,.!?;](?: |$))")
_BEFORE_MARK = regex.compile(r"(?<=\w)(?=[,.!?]+(?: |$)|n't|'(?:s|m|re|ve|ll|d)\b)")
_PEOPLES_PAIRS, _FIRST_ROUND = 1800, 14_000


def reading(line: str, sides: Sequence[int]) -> str:
    """Replace each bracket of the line with the part that `sides` chooses for it."""
    chosen = iter(sides)
    return _SPARE_SPACE.sub("", " ".join(_BRACKET.sub(lambda found: found[1].split("|")[next(chosen)], line).split()))


def readings(line: str) -> list[str]:
    """Return a line for each part of the brackets, or none if the brackets do not all have as many parts."""
    counts = [bracket.count("|") + 1 for bracket in _BRACKET.findall(line)]
    if len(set(counts)) != 1 or counts[0] == 1 or not set("[]|").isdisjoint(_BRACKET.sub("", line)):
        return []
    return [reading(line, [side] * len(counts)) for side in range(counts[0])]


def _lines(folder: Path, pattern: str) -> list[str]:
    return [line for file in sorted(folder.glob(pattern)) for line in file.read_text(encoding="utf-8").splitlines()]


def _roughened(example: TrainingExample, rng: random.Random) -> TrainingExample:
    """Lower the case of some examples, and space the marks of others. Their rewrites should stay that way."""
    draw, texts = rng.random(), [example.text, example.rewrite or ""]
    if draw < 0.12:
        texts = [_BEFORE_MARK.sub(" ", text.lower()) if draw < 0.06 else text.lower() for text in texts]
    elif draw < 0.13:
        texts = [text.upper() for text in texts]
    return example._replace(text=texts[0], rewrite=texts[1] or None)


def _sentiment(folder: Path, rng: random.Random) -> Iterator[TrainingExample]:
    for line in _lines(folder, "sentiment-*.txt"):
        *mixed, negative, positive = readings(line)
        texts, brackets = {"negative": negative, "positive": positive}, len(_BRACKET.findall(line))
        one, other = rng.sample(list(texts), 2)
        yield TrainingExample(texts[one], one, other, texts[other])
        if mixed:
            yield from (TrainingExample(mixed[0], MIXED, to, text) for to, text in texts.items())
        elif rng.random() < 0.6:
            yield TrainingExample(texts[other], other, one, texts[one])
        if rng.random() < 0.5:
            yield TrainingExample(texts[one], one, one)
        # A rewrite that turns one clause and leaves another is the commonest fault, so the labels must catch it.
        if brackets > 1 and not mixed and rng.random() < 0.45:
            first, turned = rng.randrange(2), rng.randrange(1, brackets)
            yield TrainingExample(reading(line, [first] * turned + [1 - first] * (brackets - turned)), MIXED, one)
        if rng.random() < 0.12:
            yield TrainingExample(texts[one], "neutral", "neutral")
    for line in _lines(folder, "plain*.txt"):
        yield TrainingExample(line, NO_STYLE, rng.choice(["negative", "positive"]))
        if rng.random() < 0.25:
            yield TrainingExample(line, "neutral", "neutral")


def _formality(folder: Path, rng: random.Random) -> Iterator[TrainingExample]:
    casual = _lines(folder, "formality-casual*.txt")
    for line in (*_lines(folder, "formality-messy*.txt"), *casual):
        informal, formal = readings(line)
        yield TrainingExample(informal, "informal", "formal", formal)
        for share, example in (
            (0.35, TrainingExample(formal, "formal", "formal")),
            (0.15, TrainingExample(informal, "informal", "informal")),
            (0.1, TrainingExample(informal, "neutral", "neutral")),
        ):
            if rng.random() < share:
                yield example
    for informal, formal in map(readings, casual):
        if rng.random() < 0.8:
            yield TrainingExample(formal, "formal", "informal", informal)
    for line in _lines(folder, "plain*.txt"):
        if (draw := rng.random()) < 0.4:
            yield TrainingExample(line, NO_STYLE, "formal" if draw < 0.25 else "informal")


def _toxicity(folder: Path, peoples: Sequence[Pair], rng: random.Random) -> Iterator[TrainingExample]:
    """Yield ParaDetox's pairs with both sides in one form, since only the toxic side comes tokenised."""
    pairs, tokenizer = list(map(readings, _lines(folder, "toxicity*.txt"))), Tokenizer()
    wanted, drawn = len(pairs) + _PEOPLES_PAIRS, list({pair.source: pair for pair in peoples}.values())
    for pair in rng.sample(drawn, len(drawn)):
        texts = [readable(text, tokenizer, lowercase=True) for text in pair[:2]]
        if len(pairs) < wanted and 0.75 < overlap(*texts) < 0.97 and keeps_facts(*texts):
            capital = rng.random() < 0.5
            pairs.append(
                [regex.sub(r"^.|\bi\b", lambda it: it[0].upper(), text) for text in texts] if capital else texts
            )
    for toxic, civil in pairs:
        yield TrainingExample(toxic, "toxic", "neutral", civil)
        if rng.random() < 0.4:
            yield TrainingExample(civil, "neutral", "neutral")


def _examples(folder: Path, paradetox: Sequence[Pair], rng: random.Random) -> list[TrainingExample]:
    roughened = [_roughened(each, rng) for each in (*_sentiment(folder, rng), *_toxicity(folder, paradetox, rng))]
    examples = list(dict.fromkeys([*roughened, *_formality(folder, rng)]))
    return rng.sample(examples, len(examples))


def bundled_examples(paradetox: Sequence[Pair], seed: int) -> Iterator[list[TrainingExample]]:
    """Yield the examples of two rounds. In the first, the shortened decoder learns to copy again on short sentences.

    `paradetox` is people's pairs for its training rows.
    """
    rng = random.Random(seed)
    short = _examples(WRITTEN / "short", paradetox, rng)
    yield short[:_FIRST_ROUND]
    yield short[_FIRST_ROUND:] + _examples(WRITTEN / "long", [], rng)
