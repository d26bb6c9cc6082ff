"""Turning written pairs into what the adapter is taught."""

import random
from collections.abc import Iterable, Iterator

from default import DATA
from default.recipe import Refining, Teaching
from default.rows import Row, changed
from default.sentences import sentence_of
from default.written_lines import draw_lines
from default.written_pairs import WrittenPair, fetch_texts, read_written_pairs
from restyle.methods.adapter.prompts import Grade, Need, Tokens
from restyle.methods.adapter.training import Lesson
from restyle.text.guard.check import names_an_opinion
from restyle.text.masking import as_shown
from restyle.text.model_input import ModelInput

_OPPOSITE = {"negative": "positive", "positive": "negative", "formal": "informal", "informal": "formal"}


def as_read(text: str, to: str, tokens: Tokens, recipe: Teaching) -> str:
    """Return what the network is given when a user brings this text."""
    return ModelInput.of(as_shown(text), tokens.spelling, calm=to in recipe.ignores_capitals).text


def lessons_of(pairs: list[WrittenPair], tokens: Tokens, recipe: Teaching) -> Iterator[Lesson]:
    unchanged = {(pair.source, pair.to) for pair in pairs if pair.source == pair.target}
    for _, typed, to, wanted in pairs:
        source, target = (as_read(text, to, tokens, recipe) for text in (typed, wanted))
        if typed == wanted:
            has_none = (typed, _OPPOSITE.get(to)) in unchanged
            yield Lesson.label(tokens, source, to, Need.NO_STYLE if has_none else Need.IN_STYLE)
        else:
            yield Lesson.pair(tokens, source, to, target, opinion=names_an_opinion(to))


def first_pairs(recipe: Teaching, rng: random.Random) -> tuple[list[WrittenPair], list[WrittenPair]]:
    """Return the pairs of the first two rounds: those to train on, and those of other sentences for dev."""
    real = list(read_written_pairs(DATA.with_name("pairs"), fetch_texts()))
    held = _sentences_for_dev((pair.source for pair in real), recipe.dev, rng)
    taught = [*(pair for pair in real if pair.source not in held), *draw_lines(DATA / "written", recipe.written, rng)]
    return taught, [pair for pair in real if pair.source in held]


def pair_lessons(tokens: Tokens, recipe: Teaching) -> tuple[list[Lesson], list[Lesson]]:
    """Return the lessons to train on, shuffled, and those of dev."""
    rng = random.Random(recipe.seed)
    lessons, dev = (list(lessons_of(pairs, tokens, recipe)) for pairs in first_pairs(recipe, rng))
    return rng.sample(lessons, len(lessons)), rng.sample(dev, recipe.dev)


def graded_lessons(rows: list[Row], tokens: Tokens, recipe: Teaching) -> list[Lesson]:
    """Teach the grades of an adapter's rewrites, and what the grader wrote or saw where the adapter had failed."""
    lessons = list[Lesson]()
    for row in rows:
        typed, to = sentence_of(row), row["to"]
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


def best_rewrite_lessons(rows: list[Row], tokens: Tokens, recipe: Teaching) -> Iterator[Lesson]:
    """Teach the likeliest keepable rewrite of each sentence. Where a grader mended one instead, teach that it is right.

    A mended rewrite differs from a wrong one in little but the fault, so the two show the check what to look for.
    """
    for row in rows:
        typed, to = sentence_of(row), row["to"]
        if kept := [changes for changes, grade in row["grades"] if grade == Grade.KEEPABLE]:
            yield from lessons_of([WrittenPair(row["origin"], typed, to, changed(typed, kept[0]))], tokens, recipe)
        elif "written" in row and row["grades"]:
            source, mended = (as_read(text, to, tokens, recipe) for text in (typed, changed(typed, row["written"])))
            yield Lesson.check(tokens, source, to, mended, Grade.KEEPABLE)


def refining_lessons(
    rows: list[Row], tokens: Tokens, recipe: Teaching, more: Refining
) -> tuple[list[Lesson], list[Lesson]]:
    """Return the third round's lessons, and those of dev, whose sentences are not among them."""

    def of_rows(own: list[Row]) -> list[Lesson]:
        return [*graded_lessons(own, tokens, recipe), *best_rewrite_lessons(own, tokens, recipe)]

    rng = random.Random(recipe.seed)
    real, _ = first_pairs(recipe, rng)
    rows = rng.sample(rows, len(rows))
    held = set(map(sentence_of, rows[: more.dev]))
    written = [pair for pair in draw_lines(DATA / "written", more.written, rng) if pair.source not in held]
    settled = [pair._replace(source=pair.target) for pair in rng.sample(written, more.written_unchanged)]
    # The adapter that this round starts from read these with no stand-ins.
    masked = [pair for pair in real if pair.source not in (pair.target, as_shown(pair.source))]
    lessons = [*of_rows(rows[more.dev :]), *lessons_of([*written, *settled, *masked], tokens, recipe)]
    unchanged = list(lessons_of([pair for pair in real if pair.source == pair.target], tokens, recipe))
    return [*lessons, *rng.sample(unchanged, more.real_unchanged)], of_rows(rows[: more.dev])


def _sentences_for_dev(sentences: Iterable[str], count: int, rng: random.Random) -> set[str]:
    return set(rng.sample(sorted(set(sentences)), count))
