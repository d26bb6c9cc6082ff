"""Turning written pairs into what the adapter is taught."""

import random
from collections.abc import Iterable, Iterator

from default import DATA
from default.recipe import Teaching
from default.rows import Row, changed
from default.written_lines import draw_lines
from default.written_pairs import WrittenPair, fetch_texts, read_written_pairs
from restyle.methods.adapter.prompts import Grade, Need, Tokens
from restyle.methods.adapter.training import Lesson
from restyle.text.guard.check import names_an_opinion
from restyle.text.model_input import ModelInput

_OPPOSITE = {"negative": "positive", "positive": "negative", "formal": "informal", "informal": "formal"}


def as_read(text: str, to: str, tokens: Tokens, recipe: Teaching) -> str:
    return ModelInput.of(text, tokens.spelling, calm=to in recipe.ignores_capitals).text


def lessons_of(pairs: list[WrittenPair], tokens: Tokens, recipe: Teaching) -> Iterator[Lesson]:
    unchanged = {(pair.source, pair.to) for pair in pairs if pair.source == pair.target}
    for _, typed, to, wanted in pairs:
        source, target = (as_read(text, to, tokens, recipe) for text in (typed, wanted))
        if typed == wanted:
            has_none = (typed, _OPPOSITE.get(to)) in unchanged
            yield Lesson.label(tokens, source, to, Need.NO_STYLE if has_none else Need.IN_STYLE)
        else:
            yield Lesson.pair(tokens, source, to, target, opinion=names_an_opinion(to))


def pair_lessons(tokens: Tokens, recipe: Teaching) -> tuple[list[Lesson], list[Lesson]]:
    """Return the lessons to train on, shuffled, and those of dev, whose sentences are not among them."""
    rng = random.Random(recipe.seed)
    real = list(read_written_pairs(DATA.with_name("pairs"), fetch_texts()))
    held = _sentences_for_dev((pair.source for pair in real), recipe.dev, rng)
    taught = [*(pair for pair in real if pair.source not in held), *draw_lines(DATA / "written", recipe.written, rng)]
    lessons = list(lessons_of(taught, tokens, recipe))
    dev = list(lessons_of([pair for pair in real if pair.source in held], tokens, recipe))
    return rng.sample(lessons, len(lessons)), rng.sample(dev, recipe.dev)


def graded_lessons(rows: list[Row], tokens: Tokens, recipe: Teaching) -> list[Lesson]:
    """Teach the grades of the draft's rewrites, and what the grader wrote or saw where the draft had failed."""
    texts, lessons = fetch_texts(), list[Lesson]()
    for row in rows:
        typed, to = texts[row["origin"]][row["text"]][row["start"] : row["end"]], row["to"]
        source = as_read(typed, to, tokens, recipe)
        if row["need"] != Need.CHANGE:
            lessons.append(Lesson.label(tokens, source, to, Need(row["need"])))
            continue
        for changes, grade in row["grades"]:
            rewrite = as_read(changed(typed, changes), to, tokens, recipe)
            lessons.append(Lesson.check(tokens, source, to, rewrite, Grade(grade)))
        if "written" in row:
            lessons += lessons_of(
                [WrittenPair(row["origin"], typed, to, changed(typed, row["written"]))], tokens, recipe
            )
    return lessons


def _sentences_for_dev(sentences: Iterable[str], count: int, rng: random.Random) -> set[str]:
    return set(rng.sample(sorted(set(sentences)), count))
