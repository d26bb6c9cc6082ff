"""How a stored model of the kind `seq2seq` chooses its rewrites."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import restyle
from restyle.api.model import Model
from restyle.core.errors import RestyleError
from restyle.data.corpus import CorpusInfo
from restyle.methods.earlier.seq2seq import DecodingSettings, Description, Seq2SeqModel
from restyle.methods.rewriter import Rewriter
from restyle.text.alignment import changes_between, keeps_facts, readable
from restyle.text.edits import Change, apply_changes
from restyle.text.tokens import Tokenizer
from support import ROOT
from toy import Judged

TEXTS = st.lists(st.sampled_from(["can", "not", "Can't", " ", " ", ",", "好", "é", "5", "🍜"]), max_size=12).map(
    "".join
)


def model_of(source, before, offers, clauses=(), lowercase=False, widest=0):
    """`offers` has each candidate's log-probability, and then the critic's two answers. A beam finds the first ones."""

    class Offering:
        def candidates(self, texts, to, beam):
            return [{text: offer[0] for text, offer in list(offers.items())[:beam]} for _ in texts]

    corpus = CorpusInfo(styles=["bad", "good"], tokenizer=Tokenizer(number="_num_"), training_text="none")
    decoding = DecodingSettings(beam=5, likelihood=1, strength=0.7, widest=widest)
    critic = Judged(dict(clauses) | {source: before} | {text: offer[1:] for text, offer in offers.items()})
    inner = Seq2SeqModel(Description(corpus=corpus, lowercase=lowercase, decoding=decoding), Offering(), critic)
    return Model(Rewriter(corpus, inner.rewrite, has_strength=True, spaced=not lowercase, offer=inner.alternatives))


@given(TEXTS, TEXTS)
def test_the_changes_make_exactly_the_rewrite(source, rewrite):
    assert apply_changes(source, changes_between(source, rewrite)) == rewrite


def test_an_accent_is_read_the_same_however_it_was_saved_and_comes_back_as_it_was():
    model = model_of("Bad café.", (0, 1), {"Good café.": (0, 1, 1)})
    assert model.rewrite("Bad cafe\u0301.", "good")[0].edits == [(0, 3, "Bad", "Good")]
    assert readable("cafe\u0301", Tokenizer(), lowercase=False) == "café"


@pytest.mark.parametrize(("widest", "early", "expected"), [(0, 0.4, "fine"), (8, 0.4, "good"), (8, 0.6, "fine")])
def test_a_wider_beam_is_tried_only_where_the_best_is_likely_wrong(widest, early, expected):
    offers = {"fine" + "!" * count: (-0.1, early - count / 100, 1) for count in range(5)} | {"good": (-0.2, 1, 1)}
    assert model_of("bad", (0, 1), offers, widest=widest).transfer("bad", "good") == expected


def test_a_capital_alone_is_no_rewrite_of_lower_case_text():
    model = model_of("bad soup", (0, 1), {"Bad soup": (0, 1, 1), "good soup": (-1, 0.8, 1)}, lowercase=True)
    assert model.transfer("Bad soup", "good") == "Good soup"


def test_a_change_is_of_whole_words():
    assert changes_between("So rude and cold, sir.", "So ruddy warm, sir.") == [Change(3, 16, "ruddy warm")]
    assert changes_between("味道不错", "味道不好", dictionary=True) == [Change(2, 4, "不好")]


@pytest.mark.parametrize(
    ("rewrite", "kept"),
    [
        ("Good {x} for $5 🍜", True),
        ("Good {x} for $6 🍜", False),
        ("Good x for $5 🍜", False),
        ("Good {x} for $5", False),
    ],
)
def test_numbers_and_symbols_must_stay(rewrite, kept):
    assert keeps_facts("Bad {x} for $5 🍜", rewrite) is kept


def test_the_critic_passes_over_a_half_turned_a_broken_and_an_untrue_candidate():
    offers = {
        "Hot tea, rude man at 5.": (-0.1, 0.5, 1),
        "Hot tea, tasty man at 5.": (-0.2, 1, 0.2),
        "Hot tea, kind man at 6.": (-0.1, 1, 1),
        "Hot tea , kind man at 5.": (-0.4, 0.9, 0.8),
    }
    (result,) = model_of(source := "Cold tea, rude man at 5.", (0, 0.8), offers).rewrite(source, "good")
    assert (result.output, result.status, result.confidence) == ("Hot tea , kind man at 5.", "changed", 0.9)


def test_a_clause_that_still_has_the_old_style_loses_to_a_less_likely_rewrite():
    offers = {"Hot tea and rude man.": (-0.1, 0.99, 1), "Hot tea and kind man.": (-0.5, 0.99, 1)}
    model = model_of("Cold tea and rude man.", (0, 1), offers, {"rude man.": (0.01, 1)})
    assert model.transfer("Cold tea and rude man.", "good") == "Hot tea and kind man."


def test_a_sure_rewrite_ends_the_search_and_a_half_turned_one_is_rewritten_again():
    class Turning:
        """Turns one word at a time."""

        def candidates(self, texts, to, beam):
            asked.append((beam, texts))
            return [{text.replace("bad", "good", 1): -0.1} for text in texts]

    asked, corpus = [], CorpusInfo(styles=["bad", "good"], tokenizer=Tokenizer(), training_text="none")
    decoding = DecodingSettings(beam=5, likelihood=1, strength=0.7, enough=0.8, rounds=2)
    critic = Judged({"bad": (0, 1), "good": (0.9, 1), "bad bad": (0, 1), "good good": (0.9, 1)})
    model = Seq2SeqModel(Description(corpus=corpus, lowercase=False, decoding=decoding), Turning(), critic)
    assert [choice.text for choice in model.choose(["bad", "bad bad"], "good")] == ["good", "good good"]
    assert asked == [(1, ["bad", "bad bad"]), (5, ["bad bad"]), (5, ["good bad"])]


def test_a_doubtful_rewrite_is_made_only_at_a_high_strength_and_a_text_in_style_stays():
    model = model_of("Bad.", (0, 1), {"Meh.": (0, 0.2, 1)})
    assert [model.transfer("Bad.", "good", strength) for strength in (None, 0, 0.9)] == ["Bad.", "Bad.", "Meh."]
    assert model.rewrite("Bad.", "bad")[0].status == "already in style"


def test_alternatives_are_the_rewrites_that_are_sure_enough_at_the_strength():
    offers = {"Good.": (0, 0.9, 1), "Meh.": (0, 0.2, 1), "Awful.": (0, 0, 1), "Fine.": (-1, 0.95, 1)}
    model = model_of("Bad.", (0, 1), offers)
    for strength, wanted in ((None, ["Good.", "Fine."]), (0.9, ["Good.", "Fine.", "Meh."]), (0, [])):
        [result] = model.rewrite("Bad.", "good", strength, alternatives=4)
        assert [each.output for each in result.alternatives] == wanted


def test_a_model_of_lower_case_text_gives_back_case_spacing_and_numbers():
    model = model_of("rude to bob, _num_ times!", (0, 1), {"kind to bob, _num_ times!": (0, 1, 1)}, lowercase=True)
    assert model.transfer("Rude to  Bob, 12 times!", "good") == "Kind to  Bob, 12 times!"


@pytest.mark.parametrize("name", ["generator/model.bin", "critic/tokenizer.json", "critic/head.npy"])
def test_a_damaged_part_is_named(tmp_path, name):
    file = shutil.copytree(ROOT / "tests/store/formats/v3/seq2seq", tmp_path / "model") / name
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(RestyleError, match=f"damaged: check {name.partition('/')[0]}/"):
        restyle.load(tmp_path / "model")
