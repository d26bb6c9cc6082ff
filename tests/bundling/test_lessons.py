"""From graded rewrites to what the default model's adapter is taught."""

import random
from contextlib import chdir
from types import SimpleNamespace

import pytest

from default.drafting import unseen_sentences
from default.lessons import as_read, best_rewrite_lessons, graded_lessons
from default.recipe import teaching
from default.sentences import sentence_of, texts_of
from restyle.api.joining import split_sentences
from restyle.methods.adapter.prompts import Grade, Need, Tokens
from restyle.methods.adapter.training import Lesson
from restyle.text.documents.passages import Passage
from support import ROOT
from toy import tiny_t5

SOURCE = "the tea was cold"
HOT, WARM, WET = ([[12, 16, word]] for word in ("hot", "warm", "wet"))


@pytest.fixture(scope="module")
def tokens(tmp_path_factory):
    tiny_t5(folder := tmp_path_factory.mktemp("base"), [])
    return Tokens(folder)


@pytest.fixture(scope="module")
def recipe():
    with chdir(ROOT):
        return teaching()


@pytest.fixture
def taught(tokens, recipe, monkeypatch):
    monkeypatch.setattr("default.lessons.sentence_of", lambda row: SOURCE)

    def lessons(**row):
        rows = [{"origin": "a", "to": "positive", "need": "Edit", "grades": [], **row}]
        return [*graded_lessons(rows, tokens, recipe), *best_rewrite_lessons(rows, tokens, recipe)]

    return lessons


def check(tokens, word, grade):
    return Lesson.check(tokens, SOURCE, "positive", f"the tea was {word}", grade)


def test_every_grade_is_taught_and_so_is_the_likeliest_keepable_rewrite(taught, tokens):
    assert taught(grades=[[WET, "no style"], [HOT, "yes"], [WARM, "yes"]]) == [
        check(tokens, "wet", Grade.STYLE),
        check(tokens, "hot", Grade.KEEPABLE),
        check(tokens, "warm", Grade.KEEPABLE),
        Lesson.rewrite(tokens, SOURCE, "positive", "the tea was hot"),
    ]


def test_a_graders_own_rewrite_is_taught_as_right_only_beside_a_wrong_one(taught, tokens):
    rewrite = Lesson.rewrite(tokens, SOURCE, "positive", "the tea was hot")
    assert taught(written=HOT) == [rewrite]
    assert taught(grades=[[WET, "no style"]], written=HOT) == [
        check(tokens, "wet", Grade.STYLE),
        rewrite,
        check(tokens, "hot", Grade.KEEPABLE),
    ]


def test_a_sentence_that_needs_no_change_teaches_only_that(taught, tokens):
    assert taught(need="None") == [Lesson.label(tokens, SOURCE, "positive", Need.NO_STYLE)]


@pytest.mark.parametrize("text", ["@shop the tea was cold #sad", 'he said "go away" to me', "see `tea` at a.com/b"])
def test_a_lesson_has_the_stand_ins_that_a_users_text_gets(text, recipe):
    [(_, sentence)] = split_sentences(Passage(text)).sentences
    assert as_read(text, "formal", SimpleNamespace(spelling=str), recipe) == sentence != text


def test_a_row_names_a_reading_of_a_written_line(tmp_path, monkeypatch):
    (tmp_path / "written").mkdir()
    (tmp_path / "written/made-up.txt").write_text("[cold|hot] tea\nNo. It was [dry|moist].\n")
    monkeypatch.setattr("default.sentences.DATA", tmp_path)
    assert sentence_of({"origin": "made-up", "text": 3, "start": 4, "end": 17}) == "It was moist."
    texts_of.cache_clear()


def test_a_sentence_is_drawn_for_grading_once_and_only_if_it_is_new():
    texts = ["The tea was cold. The soup was hot.", "the tea was COLD! The man was kind."]
    rows = list(unseen_sentences("a", texts, {"thesoupwashot"}, random.Random(0)))
    assert sorted(row["source"].lower()[:-1] for row in rows) == ["the man was kind", "the tea was cold"]
    assert all(texts[row["text"]][row["start"] : row["end"]] == row["source"] for row in rows)
