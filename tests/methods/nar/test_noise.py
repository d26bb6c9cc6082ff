import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from restyle.core.vocabulary import END, MASK, PAD, Vocabulary
from restyle.methods.nar.noise import MOST_INSERTED, StyleWords, add_noise, style_words
from restyle.methods.nar.settings import NoiseSettings
from restyle.nn.batching import pad
from restyle.nn.devices import CPU

FIVES = StyleWords(torch.zeros(20), torch.tensor([5]))


@given(st.lists(st.integers(0, 9), min_size=1, max_size=5), st.integers(1, 4), st.integers(0, 99))
def test_a_shuffle_is_local_and_leaves_the_end_in_place(lengths, window, seed):
    torch.manual_seed(seed)
    tokens = pad([[*range(10, 10 + length), END] for length in lengths], CPU)
    noisy = add_noise(tokens, NoiseSettings(blank=0, swap=0, shuffle_window=window), FIVES)
    assert torch.equal(noisy.sort().values, tokens.sort().values)
    assert torch.equal(noisy[tokens < 10], tokens[tokens < 10])
    assert (noisy - tokens).abs().max() < window


def test_foreign_words_come_as_often_as_they_are_commoner_elsewhere():
    vocabulary = Vocabulary(["the", "bad", "good", "fine"])
    negative, positive = style_words([["the bad"], ["the good"] * 3 + ["the fine"]], vocabulary, 0, CPU)
    assert negative.foreign.bincount()[4:].div(len(negative.foreign)).tolist() == [0, 0, 0.75, 0.25]
    assert positive.foreign.unique().tolist() == [vocabulary.index("bad")]


def test_focus_favours_the_foreign_words_that_only_the_other_style_uses():
    vocabulary, lines = Vocabulary(["bad", "good", "very"]), [["very bad bad bad"], ["very very very good"]]

    def share_of_good(focus):
        pool = style_words(lines, vocabulary, focus, CPU)[0].foreign
        return (pool == vocabulary.index("good")).float().mean()

    assert [share_of_good(0), share_of_good(2)] == pytest.approx([1 / 3, 2 / 3], abs=1e-3)


def test_a_word_is_swapped_the_more_often_the_more_typical_it_is_of_its_own_style():
    torch.manual_seed(0)
    vocabulary = Vocabulary(["the", "very", "good", "bad"])
    positive = style_words([["the very bad bad bad"], ["the very very very good"]], vocabulary, 0, CPU)[1]
    tokens = torch.tensor([vocabulary.encode(["the", "very", "good"])] * 4000)
    noisy = add_noise(tokens, NoiseSettings(blank=0, swap=0.1, marked=0.8, shuffle_window=1), positive)
    assert (noisy != tokens).float().mean(0).tolist() == pytest.approx([0.1, 0.3, 0.9, 0], abs=0.02)


def test_blanks_and_swaps_come_at_the_asked_rates():
    torch.manual_seed(0)
    settings = NoiseSettings(blank=0.2, swap=0.5, shuffle_window=1)
    noisy = add_noise(torch.full((2000, 10), 7), settings, FIVES)
    assert noisy.unique().tolist() == [MASK, 5, 7]
    assert (noisy == 5).float().mean() == pytest.approx(0.5 * 0.8, abs=0.015)
    assert (noisy == MASK).float().mean() == pytest.approx(0.2, abs=0.01)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=5), st.floats(0, 0.9), st.floats(0, 0.9), st.integers(0, 99))
def test_drops_and_insertions_keep_the_other_words_in_order_and_the_end_last(lengths, drop, insert, seed):
    torch.manual_seed(seed)
    tokens = pad([[*range(10, 10 + length), END] for length in lengths], CPU)
    settings = NoiseSettings(blank=0, swap=0, drop=drop, insert=insert, shuffle_window=1)
    for length, row in zip(lengths, add_noise(tokens, settings, FIVES).tolist(), strict=True):
        words, rest = row[: row.index(END)], row[row.index(END) + 1 :]
        assert set(rest) <= {PAD}
        assert words.count(5) <= MOST_INSERTED
        assert [word for word in words if word != 5] == [word for word in range(10, 10 + length) if word in words]


def test_drops_come_at_the_asked_rate_and_insertions_as_often_at_the_end_as_at_the_start():
    torch.manual_seed(0)
    tokens = torch.tensor([[*[7] * 10, END]] * 4000)
    dropped = add_noise(tokens, NoiseSettings(blank=0, swap=0, drop=0.3, shuffle_window=1), FIVES)
    assert (dropped == 7).sum(1).float().mean() == pytest.approx(7, abs=0.1)
    for chance, expected in ((0.02, 0.02), (0.9, MOST_INSERTED / 11)):
        noisy = add_noise(tokens, NoiseSettings(blank=0, swap=0, insert=chance, shuffle_window=1), FIVES)
        first, last = noisy[:, 0], noisy[(noisy == END).roll(-1, 1)]
        assert [(side == 5).float().mean() for side in (first, last)] == pytest.approx([expected] * 2, rel=0.3)
