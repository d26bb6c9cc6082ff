import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.text.sentences import LONGEST, sentence_spans

PIECES = ["Bad food", "it's", " ", ". ", "!", '"', "(", ",", "\n", "好", "。", "🍜", "\ud83d", "12.50", "word " * 60]


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["It cost $12.50.", "Dr. Lee left!", "Why?"],
        ["the food was bad .", "we left ."],
        ["Еда ужасная.", "यह बुरा है।", "这家店很差。", "服务很好！"],
    ],
)
def test_sentences_are_found_in_any_script(expected):
    assert sentences(f" {'  '.join(expected)} ") == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["The food was ok.", "Service was bad."],
        ["it was ok.", "the soup was bad."],
        ["It was OK.", "5 of us left.", "It was o.k.", "Staff ignored me.", "Service said no.", "i felt ill.", "bye."],
        ["We came in May.", "Waiters took 20 min.", "Soup, bread etc.", "Nothing came."],
        ["Dr. Lee had no. 5 at 9 a.m. on Elm St. vs. Ann, e.g. soup etc. for 20 min. or so."],
        ["it was ok . the soup was bad ."],
    ],
)
def test_a_plain_word_ends_a_sentence_and_an_abbreviation_does_not(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_line_break_ends_a_sentence_and_what_has_no_letter_is_none():
    assert sentences("Bad food\r\n\n12 🍜\nRude staff") == ["Bad food", "Rude staff"]


def test_a_long_paragraph_gives_the_sentences_of_short_ones():
    expected = [f"Dish number {n} was{' very' * (n % 7)} cold, Dr. Lee said." for n in range(200)]
    assert sentences(" ".join(expected)) == expected


def test_an_endless_sentence_is_taken_in_pieces_that_end_at_commas():
    *whole, last = sentences("the soup was very cold, " * 100 + "sadly")
    assert {piece[-5:] for piece in whole} == {"cold,"}
    assert last.endswith("sadly")


@given(st.text("aI5 ,'$_-", max_size=20), st.sampled_from([*".!?a", " ."]))
def test_a_plain_sentence_is_found_whole_as_the_splitter_would_find_it(middle, end):
    text = f"A{middle}{end}"
    assert sentences(text) == sentences(text + "\n") == [text]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text())
def test_spans_are_in_order_and_short_and_leave_out_no_letter(text):
    position, between = 0, ""
    for start, end in sentence_spans(text):
        assert position <= start < end <= start + LONGEST
        position, between = end, between + text[position:start]
    assert not any(map(str.isalpha, between + text[position:]))
