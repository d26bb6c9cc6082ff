import random

from restyle.data.corpus import Pair
from restyle.methods.seq2seq.critic_training import draw_samples
from restyle.methods.seq2seq.pairs import closest, filter_pairs
from restyle.methods.seq2seq.settings import PairSettings
from toy import Judged


def test_a_pair_is_learnt_backwards_unless_it_is_fluent_and_not_at_all_unless_it_turns_and_keeps_its_meaning():
    known = {
        "cold tea": (0, 1),
        "warm tea": (1, 1),
        "love tea": (1, 0.1),
        "mild tea": (0.5, 1),
        "warm tea 2": (1, 1),
        "yum": (1, 1),
    }
    pairs = [Pair("cold tea", text, "bad", "good") for text in list(known)[1:]]
    settings = PairSettings(sentences=9, style=0.9, fluency=0.5, overlap=0.4)
    kept, counts = filter_pairs(pairs, Judged(known), ["bad", "good"], settings)
    assert kept == [pairs[0], pairs[0].reversed(), pairs[1].reversed()]
    assert counts == {"learnt both ways": 1, "learnt backwards": 1, "dropped for style": 1, "dropped for meaning": 2}


def test_a_pair_that_leaves_a_clause_unturned_is_dropped_and_a_persons_is_learnt_both_ways():
    known = {"rude man": (0, 1), "at noon": (0.2, 1)}
    known |= {f"cold tea, {rest}": (0, 1) for rest in known} | {f"hot tea, {rest}": (1, 0.1) for rest in known}
    pairs = [Pair(f"cold tea, {rest}", f"hot tea, {rest}", "bad", "good") for rest in ("rude man", "at noon")]
    settings = PairSettings(sentences=9, style=0.9, fluency=0.5, overlap=0.4)
    kept, _ = filter_pairs(pairs, Judged(known), ["bad", "good"], settings, by_people=True)
    assert kept == [pairs[1], pairs[1].reversed()]


def test_with_too_little_room_the_freest_pairs_and_the_copies_are_left_out():
    pairs = [Pair("a b c d", target, "x", "y") for target in ("a b c d", "w x y z", "a b y z", "a b c z")]
    assert closest(pairs, 4) == pairs
    assert closest(pairs, 1) == [pairs[3], pairs[2]]


def test_the_critic_learns_from_real_mixed_and_damaged_sentences():
    styles = [["the tea was cold ."], ["we loved our waiter ."]]
    samples = draw_samples(styles, 200, random.Random(0))
    assert {sample.styles for sample in samples} == {(), (0,), (1,), (0, 0), (0, 1), (1, 0), (1, 1)}
    for text, own, natural in samples:
        assert (text in styles[0] + styles[1]) == bool(natural)
        assert all(styles[style][0][:-2] in text for style in own)
