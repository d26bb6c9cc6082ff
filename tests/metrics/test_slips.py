import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.data.corpus import Example
from restyle.metrics.overlap import omits, overlap_scores, repeats

SOURCE = "the tea was not hot and sweet ."


@pytest.mark.parametrize(
    ("output", "references", "expected"),
    [
        ("the tea was very hot and sweet .", [], False),
        ("the tea was not hot and sweet", [], False),
        ("the tea was hot and sweet .", [], True),
        ("the tea was hot and sweet .", ["the tea was hot and sweet ."], False),
        ("the tea was hot sweet .", ["The tea was hot and sweet .", "lovely tea ."], True),
        ("the tea was hot sweet .", ["the tea was hot and sweet .", "lovely tea .", "good tea ."], False),
        ("", ["lovely tea ."], True),
    ],
)
def test_an_omission_is_a_lost_word_that_people_keep(output, references, expected):
    assert omits(output, SOURCE, references) == expected


@pytest.mark.parametrize(
    ("output", "source", "expected"),
    [
        ("so so good", "so bad", True),
        ("so so good", "so so bad", False),
        ("good ! !", "bad", False),
        ("no , no", "", False),
    ],
)
def test_a_repeat_is_a_doubled_word_that_the_source_lacks(output, source, expected):
    assert repeats(output, source) == expected


@given(st.lists(st.sampled_from(["a", "b", "c", "."])).map(" ".join))
def test_a_copy_has_neither_slip(text):
    assert not omits(text, text)
    assert not repeats(text, text)


def test_the_columns_are_shares_of_the_outputs():
    outputs = ["the tea was .", "the the tea was not hot and sweet .", "tea tea", SOURCE]
    scores = overlap_scores(outputs, [Example(SOURCE, "negative", "positive")] * 4)
    assert (scores["omitted"], scores["repeated"]) == (50, 50)
