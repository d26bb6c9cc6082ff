"""Several ranked rewrites of a text."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import restyle
from restyle.api.fallback import Fallback
from restyle.api.model import Model
from restyle.api.streaming import Journal
from restyle.data.corpus import CorpusInfo
from restyle.methods.rewriter import Outcome, Rewriter, at_strength
from restyle.text.alignment import changes_between
from restyle.text.tokens import Tokenizer
from support import run

OFFERS = {
    "The tea was cold.": {"The tea was hot.": 0.7, "The tea was warm.": 0.6, "The tea was fine.": 0.9},
    "We hated all 3 cakes.": {"We liked all 3 cakes.": 0.8, "We liked all 4 cakes.": 0.9, "We ate all 3 cakes.": 0.2},
    "It was a bad soup.": {"It was a fine stew.": 0.9, "It was a good soup.": 0.8, "It was a <b>good soup.": 0.8},
    "Never again.": {"Once again.": 0.1},
    "It is good.": {},
}
"""The first is the rewrite that the model makes."""


def offer(sentences, to, strength, count):
    return [
        [at_strength(changes_between(text, new), sure, strength) for new, sure in OFFERS[text].items()]
        for text in sentences
    ]


def rewrite(sentences, to, strength):
    return [own[0] if own else Outcome([], True, 0.99) for own in offer(sentences, to, strength, 1)]


CORPUS = CorpusInfo(styles=["negative", "positive"], tokenizer=Tokenizer(), training_text="none")
MODEL = Model(Rewriter(CORPUS, rewrite, has_strength=True, spaced=True, min_confidence=0.5, offer=offer))


def outputs(text, count=5, **options):
    return [each.output for each in MODEL.rewrite(text, "positive", alternatives=count, **options)[0].alternatives]


def test_the_rewrite_that_is_made_comes_first_and_the_others_follow_by_confidence():
    assert outputs("The tea was cold.") == ["The tea was hot.", "The tea was fine.", "The tea was warm."]
    assert outputs("The tea was cold.", 2) == ["The tea was hot.", "The tea was fine."]
    assert outputs("It is good.") == outputs("Never again.") == outputs("") == []


def test_an_alternative_faces_the_threshold_the_guard_the_markup_and_the_kept_words():
    assert outputs("We hated all 3 cakes.") == ["We liked all 3 cakes."]
    assert outputs("We hated all 3 cakes.", min_confidence=0) == ["We liked all 3 cakes.", "We ate all 3 cakes."]
    assert outputs("It was a bad soup.") == ["It was a fine stew.", "It was a good soup."]
    assert "It was a good soup." in (kept := outputs("It was a bad soup.", keep=["soup"]))
    assert not any("stew" in text for text in kept)


@pytest.mark.parametrize(("gap", "layout"), [(" ", "auto"), ("\n", "lines"), ("\n\n", "document")])
def test_a_sentence_with_fewer_rewrites_keeps_its_best_while_the_others_vary(gap, layout):
    text = gap.join(["The tea was cold.", "It is good.", "We hated all 3 cakes."])
    wanted = [[f"The tea was {word}.", "It is good.", "We liked all 3 cakes."] for word in ("hot", "fine", "warm")]
    assert outputs(text, layout=layout) == list(map(gap.join, wanted))


def test_each_line_of_a_document_has_only_its_own_alternatives():
    [result] = MODEL.rewrite("The tea was\ncold.\n\nWe hated all 3 cakes.\n", "positive", None, (), None, "document", 5)
    lines = [[each.output for each in line.alternatives] for line in result.by_line()]
    assert lines == [[], ["hot.", "fine.", "warm."], [], ["We liked all 3 cakes."]]


@given(st.lists(st.sampled_from(list(OFFERS)), max_size=5), st.sampled_from([" ", "\n", "\n\n"]), st.integers(1, 4))
def test_asking_for_alternatives_changes_nothing_else(sentences, gap, count):
    [plain], [result] = (MODEL.rewrite(gap.join(sentences), "positive", alternatives=each) for each in (0, count))
    assert replace(result, alternatives=None) == plain
    found = [each.output for each in result.alternatives]
    assert len(set(found) - {plain.source}) == len(found) <= count
    assert found[:1] == [plain.output] * bool(plain.edits)


def test_a_resumed_run_has_the_alternatives_of_its_finished_batches(tmp_path, monkeypatch):
    monkeypatch.setenv("RESTYLE_CACHE", str(tmp_path))
    texts, targets = list(OFFERS), ["positive"] * len(OFFERS)
    Journal("settings").add(texts, targets, results := MODEL.rewrite(texts, targets, alternatives=3))
    assert Journal("settings").find(texts, targets) == results


@pytest.mark.parametrize(
    ("model", "count", "message"),
    [
        (MODEL, 11, "from 0 to 10"),
        (MODEL, 1.5, "a whole number"),
        (MODEL, 2.0, "a whole number"),
        (Model(Rewriter(CORPUS, rewrite)), 2, "This model gives no alternatives"),
        (Fallback(MODEL, MODEL, None), 2, "falls back"),
    ],
)
def test_alternatives_that_cannot_be_given_are_refused(model, count, message):
    with pytest.raises(restyle.RestyleError, match=message):
        model.rewrite([], "positive", alternatives=count)


def test_the_command_reports_the_default_models_alternatives_and_needs_the_report_for_them():
    command = ["restyle", "transfer", "The waiter was rude.", "--to", "positive", "--alternatives", "3"]
    assert "Add --format jsonl" in run(*command, status=1).stderr
    report = json.loads(run(*command, "--format", "jsonl").stdout)
    assert report["alternatives"][0] == {"output": report["output"], "confidence": report["confidence"]}
    assert len({each["output"] for each in report["alternatives"] if "rude" not in each["output"]}) == 3
