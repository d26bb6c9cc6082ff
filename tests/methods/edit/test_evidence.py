"""The quick ways of reading evidence give what the full reading gives."""

import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.methods.edit.evidence import REVERSED, Evidence, Lexicon, governors, pair_features

WORDS = ["not", "good", "very", "so", "tea", ",", "$"]
NAMES = [*WORDS, *(REVERSED + word for word in WORDS), *map(" ".join, product(["^", *WORDS], WORDS))]
WEIGHTS = {name: random.Random(name).uniform(-3, 3) for name in NAMES}
LEXICON = Lexicon(
    polar=["good"], reversers=["not"], weights={name: [0.0, value] for name, value in WEIGHTS.items()}, bias=[0.0, 0.5]
)
EVIDENCE = Evidence(LEXICON, {"": 1.0}, 0, 1)
PHRASES = st.lists(st.sampled_from(WORDS), max_size=7)


@given(PHRASES)
def test_the_margin_is_the_sum_of_the_features_and_skimming_finds_the_same(words):
    governed = governors(words, {"not"}, {"good"})
    names = [REVERSED * (governor >= 0) + word for word, governor in zip(words, governed, strict=True)]
    margin, against, _ = EVIDENCE.read(words)
    assert margin == pytest.approx(0.5 + sum(WEIGHTS[name] for name in names + pair_features(words)))
    assert EVIDENCE.skim(words) == (margin, against, governed)


@given(PHRASES, PHRASES, PHRASES, PHRASES)
def test_the_margin_after_an_edit_is_that_of_the_edited_sentence(before, old, new, after):
    words = before + old + after
    found = EVIDENCE.margin_after(words, EVIDENCE.read(words).margin, len(before), len(before + old), new)
    assert found == pytest.approx(EVIDENCE.read(before + new + after).margin)


@pytest.mark.parametrize("gap", range(6))
def test_an_edit_at_the_end_of_a_reversers_reach(gap):
    start = ["not", *["very"] * gap]
    found = EVIDENCE.margin_after([*start, "tea"], EVIDENCE.read([*start, "tea"]).margin, gap + 1, gap + 2, ["good"])
    assert found == pytest.approx(EVIDENCE.read([*start, "good"]).margin)
