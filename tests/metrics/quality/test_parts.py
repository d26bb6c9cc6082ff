import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.metrics.quality.models import READER
from restyle.metrics.quality.network import OnnxEncoder
from restyle.metrics.quality.numbers import swaps_a_number
from restyle.metrics.quality.reading import marks
from restyle.metrics.quality.spelling import plain
from restyle.metrics.quality.styles import fit_ridge
from restyle.metrics.quality.weighing import JudgeFeatures, stored_weighing
from restyle.text.language import FOREIGN, foreign_share
from restyle.text.tokens import Tokenizer

PIECES = ["The", "soup", "wasn't", "Joe's", "I'm", "GREAT", "12", "$4.50", "well,", "(really)", '"fresh"', "it.", "ok!"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map(" ".join))
def test_a_text_and_its_tokens_have_one_plain_spelling(text):
    assert plain(text) == plain(Tokenizer().normalize(text)) == plain(text.upper())


def test_lost_apostrophes_and_masked_numbers_are_put_back():
    assert plain("i don t think it s worth num_num dollars") == "I don't think it's worth 2 dollars."


@pytest.mark.parametrize(
    ("source", "output", "swapped"),
    [
        ("Ann ate 3 buns.", "Ann ate eight buns.", True),
        ("Ann ate 2 buns.", "Ann ate two buns.", False),
        ("Twenty-five came at 9:30.", "At 9:30, 25 came.", False),
        ("It cost 40k in '87.", "It cost 40,000 in 1987.", False),
        ("it cost _num_ dollars .", "It cost 15 dollars.", False),
        ("Ann ate 2 buns.", "Ann ate buns.", False),
    ],
)
def test_a_number_is_swapped_only_for_another_value(source, output, swapped):
    assert swaps_a_number(source, output) == swaps_a_number(output, source) == swapped


def test_a_token_is_marked_as_kept_moved_or_missing_in_each_text():
    (pair,) = OnnxEncoder(READER, 1).encode([("Today we ate soup", "we ate rice today")])
    assert marks(pair).tolist() == [0, 2, 1, 1, 3, 0, 4, 4, 6, 5, 0]


@given(st.tuples(*[st.floats(-50, 50)] * 3, *[st.floats(0, 1)] * 2), st.booleans(), st.integers(0, 2))
def test_scores_stay_in_range_and_never_fall_as_a_judge_grows_surer(numbers, copied, column):
    seen = JudgeFeatures(*numbers, has_words=True, copied=copied)
    surer = seen._replace(**{seen._fields[column]: seen[column] + 1})
    before, after = map(stored_weighing().weigh, (seen, surer))
    assert all(0 <= one <= other <= 100 for one, other in zip(before, after, strict=True))


def test_the_left_out_scores_of_a_ridge_are_those_of_fits_that_leave_one_out():
    generator = np.random.default_rng(0)
    inside = np.arange(12) < 6
    states = generator.normal(size=(12, 5)) * 4 + inside[:, None]
    design, penalty = np.column_stack([states, np.ones(12)]), np.diag([30] * 5 + [0])
    others, wanted = design[1:], np.where(inside, 1, -1)[1:]
    head = np.linalg.solve(others.T @ others + penalty, others.T @ wanted)
    assert fit_ridge(states, inside)[1][0] == pytest.approx(design[0] @ head)


def test_slang_is_english_and_german_and_chinese_are_not():
    assert foreign_share(["u gonna b l8 lol", "Bad sushi.", "12", ""]) == 0
    assert foreign_share(["Das Essen war leider kalt.", "送餐太慢了", "Great food."]) > FOREIGN
