import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.data.corpus import Pair
from restyle.methods.adapter.prompts import MOST_TOKENS, Grade, Tokens
from restyle.methods.confidence import Calibration, RewriteFeatures, length_weights
from restyle.methods.seq2seq.lessons import can_write, lessons_of, spoilt
from toy import tiny_t5

PAIR = Pair("i found the tea cold and the man rude", "i found the tea hot and the man kind", "bad", "good")
LINES = {"bad": ["awful soup"], "good": ["lovely soup"]}
SENTENCES = st.lists(st.sampled_from(["a", "b", "c.", "好", "!"]), min_size=1, max_size=8).map(" ".join)


@pytest.fixture(scope="module")
def tokens(tmp_path_factory):
    tiny_t5(folder := tmp_path_factory.mktemp("base"), [])
    return Tokens(folder)


def taught(tokens, pair, lowercase=False):
    lessons = lessons_of([pair] * 300, LINES, tokens, random.Random(0), lowercase=lowercase)
    return Counter(tuple(map(tokens.tokenizer.decode, lesson[:2])) for lesson in lessons)


def test_a_pair_is_taught_with_the_stand_ins_that_a_users_text_gets(tokens):
    marked = Pair('@shop i found "the tea" cold', '@shop i found "the tea" hot', "bad", "good")
    shown = marked._replace(source="X1 i found X1 cold", target="X1 i found X1 hot")
    assert taught(tokens, marked) == taught(tokens, shown)


def test_only_the_pairs_own_rewrite_is_taught_as_right(tokens):
    answers = {}
    for prompt, answer in taught(tokens, PAIR):
        answers.setdefault(answer, set()).add(prompt)
    assert answers.pop(f"Edit {PAIR.target}") == {f"Rewrite to be good: {PAIR.source}"}
    assert answers.pop("Edit") == {"Rewrite to be good: awful soup"}
    assert answers.pop("Fine") == {"Rewrite to be good: lovely soup"}
    [right] = answers.pop("yes")
    assert f"New: {PAIR.target} Is" in right
    assert set(answers) == {"no style", "no meaning", "no grammar"}
    assert all(right not in prompts for prompts in answers.values())
    answers["no style"].remove(f"Old: {PAIR.target} New: {PAIR.source} Is it now good and correct?")
    assert all(("cold" in new) != ("rude" in new) for _, new in (each.split("New") for each in answers["no style"]))


def test_a_pair_that_changes_nothing_or_changes_a_fact_teaches_no_rewrite(tokens):
    assert {answer for _, answer in taught(tokens, PAIR._replace(target=PAIR.source))} == {"Fine"}
    renamed = taught(tokens, Pair("We met rude Anna there", "We met kind Maria there", "bad", "good"))
    assert not [answer for _, answer in renamed if "Maria" in answer]


def test_lower_case_text_is_also_taught_with_capitals(tokens):
    lessons = taught(tokens, PAIR, lowercase=True)
    for first in "iI":
        assert lessons[f"Rewrite to be good: {first}{PAIR.source[1:]}", f"Edit {first}{PAIR.target[1:]}"] > 100


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [("bad piña", "good piña", True), ("bad day", "bad mañana", False), ("q" * MOST_TOKENS, "short", False)],
)
def test_a_rewrite_may_keep_a_letter_that_the_network_lacks_but_not_bring_one_in(tokens, source, target, expected):
    assert can_write(tokens, Pair(source, target, "bad", "good")) is expected


@pytest.mark.parametrize(("target", "favoured"), [("a b", "a b"), ("a b c d e f", "a b c x"), ("w x y z", None)])
def test_the_confidence_favours_the_change_of_length_that_the_pairs_make(target, favoured):
    calibration = Calibration(weights=length_weights([("a b c d", target)]))
    found = {
        text: RewriteFeatures.of("a b c d", text, {text: -1}, 0.5, 0.5).confidence(calibration, "any")
        for text in ("a b", "a b c x")
    }
    assert (max(found, key=found.get) if len(set(found.values())) > 1 else None) == favoured
    assert max(found.values()) == pytest.approx(0.5, abs=1e-4)


@given(SENTENCES, SENTENCES, SENTENCES, st.randoms(use_true_random=False))
def test_any_pair_can_be_spoilt(source, target, other, rng):
    text, grade = spoilt(source, target, other, rng)
    assert grade != Grade.KEEPABLE
    assert set(text) <= set(f"{source} {target} {other}")
