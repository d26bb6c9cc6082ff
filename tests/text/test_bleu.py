import math

import pytest

from restyle.text.bleu import corpus_bleu


def test_a_case_worked_by_hand():
    # Precisions 4/5, 3/4, 2/3 and 1/2, and 5 words against 6.
    expected = 100 * math.exp(1 - 6 / 5) * (1 / 5) ** (1 / 4)
    assert corpus_bleu(["a b c d x"], [["a b c d e f"]]) == pytest.approx(expected)


def test_there_is_no_smoothing():
    assert corpus_bleu(["a b c x d"], [["a b c d"]]) == 0


def test_an_empty_output_costs_brevity_and_a_missing_reference_does_not_excuse_it():
    assert corpus_bleu(["a b c d", ""], [["a b c d", "e f g h"], ["a b c d"]]) == pytest.approx(100 * math.exp(-1))
