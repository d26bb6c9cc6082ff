import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.text.edits import Edit, apply_edits, changes_to_text, rewrite
from restyle.text.tokens import Tokenizer
from restyle.text.units import OPAQUE, split_units, uncontracted, unit_words

YELP, AMAZON = Tokenizer(number="_num_"), Tokenizer(number="num_num", apostrophes=False)


def protected(text):
    return [text[unit.start : unit.end] for unit in split_units(text, YELP) if unit.protected]


@pytest.mark.parametrize(
    ("tokenizer", "text"),
    [
        (YELP, "I won’t say it's so"),
        (YELP, "i wo n't say it 's so"),
        (AMAZON, "i won t say it s so"),
        (AMAZON, "I won't say it's so"),
    ],
)
def test_a_contraction_is_one_unit_however_it_is_written(tokenizer, text):
    expected = ["i", "won't", "say", "it's", "so"]
    assert [unit.word for unit in split_units(text, tokenizer)] == expected
    assert unit_words(tokenizer.normalize(text), tokenizer) == expected


def test_the_verb_of_a_contraction():
    assert [uncontracted(word) for word in ("won't", "wasn't", "can't", "ain't", "it's")] == [
        "will",
        "was",
        "can",
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great food at Nice Day, I'm told. Good!", ["Nice", "Day"]),
        ("Lucky Star was SO bad", ["Lucky", "Star"]),
        ("Best Pizza In The World", []),
        ("It cost $3.50 at 6pm on x.com, 5% off", ["$", "3.50", "6pm", "x.com", "5", "%"]),
    ],
)
def test_facts_and_names_are_protected(text, expected):
    assert protected(text) == expected


def test_a_name_is_not_read_as_the_word_that_it_spells():
    assert [unit.word for unit in split_units("Great food with Joy", YELP)] == ["great", "food", "with", OPAQUE]


@pytest.mark.parametrize(
    ("text", "start", "end", "words", "expected"),
    [
        ("The  soup was bad!! 🍜", 3, 4, "good", "The  soup was good!! 🍜"),
        ("Bad soup.", 0, 1, "very good", "Very good soup."),
        ("It was BAD, ok", 2, 3, "good", "It was GOOD, ok"),
        ("IT WAS GOOD", 2, 2, "not", "IT WAS NOT GOOD"),
        ("Good soup.", 0, 0, "not", "Not good soup."),
        ("I liked it", 0, 0, "sadly", "Sadly I liked it"),
        ("I liked it", 0, 2, "hated", "Hated it"),
        ("Not good.", 0, 1, "", "Good."),
        ("It was not good.", 2, 3, "", "It was good."),
        ("We did not.", 2, 3, "", "We did."),
        ("We did.", 2, 2, "not", "We did not."),
        ("We did", 2, 2, "not", "We did not"),
        ("Fine (not good)", 2, 3, "", "Fine (good)"),
        ("It’s so, we were glad", 4, 5, "weren't", "It’s so, we weren’t glad"),
        ("Yes we go", 1, 2, "i", "Yes I go"),
        ("it was n't good .", 1, 2, "was", "it was good ."),
    ],
)
def test_new_words_take_the_case_and_spacing_of_their_place(text, start, end, words, expected):
    assert rewrite(text, split_units(text, YELP), [Edit(start, start, end, tuple(words.split()))]) == expected


@given(st.data())
def test_editing_the_text_is_editing_its_words(data):
    pieces = data.draw(
        st.lists(st.sampled_from(["soup ", "wasn't ", "hot", " hot  ", ", ", "! ", " (", ") ", "🍜"]), min_size=1)
    )
    text = "".join(pieces)
    units, edits = split_units(text, YELP), []
    for _ in range(3):
        start = data.draw(st.integers(0, len(units)))
        edit = Edit(
            start,
            start,
            min(len(units), start + data.draw(st.integers(0, 2))),
            tuple(data.draw(st.sampled_from(["", "x", "x y"])).split()),
        )
        old = units[edit.start : edit.end]
        if (old or edit.words) and all(unit.word[0].isalpha() for unit in old) and not any(map(edit.clashes, edits)):
            edits.append(edit)
    words = [unit.word for unit in split_units(rewrite(text, units, edits), YELP)]
    assert words == apply_edits([unit.word for unit in units], edits)


@pytest.mark.parametrize(
    ("edit", "old", "new"), [(Edit(0, 0, 0, ("not",)), "The", "Not the"), (Edit(0, 0, 1, ()), "The best", "Best")]
)
def test_a_word_that_only_changes_its_case_is_reported_whole(edit, old, new):
    text = "The best soup."
    (change,) = changes_to_text(text, split_units(text, Tokenizer()), [edit])
    assert (text[change.start : change.end], change.text) == (old, new)
