"""What the check, the versatility of words and the rules for quantities do to a tagger's proposals."""

import math

import numpy as np
import pytest

from restyle.core.vocabulary import Vocabulary
from restyle.data.corpus import CorpusInfo
from restyle.methods.edit.bigrams import BigramTable
from restyle.methods.edit.choice import ChoiceSettings, Prediction
from restyle.methods.edit.evidence import Lexicon, LexiconCheck, Limits
from restyle.methods.edit.model import EditDescription, Editor
from restyle.methods.rewriter import Status
from restyle.text.tokens import Tokenizer
from restyle.text.units import find_measures

WEIGHTS = {"awful": -6.0, "slow": -2.0, "asked": -1.0, "minutes": -3.0, "gate": -3.0, "fine": 1.5, "great": 5.0}
VOCABULARY = Vocabulary([*WEIGHTS, "and", "we", "tea", "_num_"])
LIMITS = Limits(required=3.0, strong=3.5, weakest=0.8, safe_margin=3.0)
CHECK = LexiconCheck(
    LIMITS,
    Lexicon(polar=[], reversers=[], weights={word: [0.0, weight] for word, weight in WEIGHTS.items()}, bias=[0.0, 0.0]),
)


def rewrite(text, sites, shares, *, check=CHECK, seen=(), measures=(), **choice):
    """`sites` has a probability for each unit, and `shares` one for each word that may replace it."""

    def predict(tokens, styles):
        tags, values = (np.tile(row, (*tokens.shape, 1)) for row in (range(len(shares)), list(shares.values())))
        return Prediction(np.array([[1.0, 0, 0]]), np.array([[*sites, 0]]), tags, values)

    description = EditDescription(
        corpus=CorpusInfo(styles=["negative", "positive"], tokenizer=Tokenizer(number="_num_"), training_text="toy"),
        tags=[f"0 * > {word}" for word in shares],
        strength=0.9,
        unknown_limit=0.4,
        choice=ChoiceSettings(**choice),
        measures=list(measures),
    )
    rows = [VOCABULARY.encode(line.split()) for line in seen]
    seams, skips = (BigramTable.count(rows, len(VOCABULARY), reach) for reach in (1, 2))
    seams.pair = lambda *_: 1.0
    return Editor(description, VOCABULARY, seams, predict, check, skips).rewrite([text], "positive")[0]


def test_a_sentence_with_too_little_style_is_left_alone_however_sure_the_tagger_is():
    assert rewrite("we asked", [0, 1], {"great": 1}).status == Status.NOT_TRANSFERRED
    assert rewrite("we asked", [0, 1], {"great": 1}, check=None).output == "we great"


@pytest.mark.parametrize(
    ("text", "expected"), [("awful and asked", "great and asked"), ("awful and minutes", "great and great")]
)
def test_a_doubtful_site_is_edited_only_while_the_sentence_has_not_safely_turned(text, expected):
    assert rewrite(text, [0.9, 0, 0.2], {"great": 1}, sure=0.5).output == expected


def test_a_style_word_is_edited_however_far_the_sentence_has_turned():
    assert rewrite("awful awful and awful", [1, 1, 0, 0.2], {"great": 1}, sure=0.5).output == "great great and great"


def test_a_new_word_suits_the_word_two_places_before_it():
    seen, shares = ["tea and fine", "we and great"] * 20, {"great": 0.8, "fine": 0.2}
    assert rewrite("tea and awful", [0, 0, 1], shares, seen=seen).output == "tea and great"
    assert rewrite("tea and awful", [0, 0, 1], shares, seen=seen, fit=2.0).output == "tea and fine"
    assert rewrite("we and awful", [0, 0, 1], shares, seen=seen, fit=2.0).output == "we and great"


def test_a_likely_site_is_edited_even_after_the_sentence_has_turned():
    assert rewrite("awful and asked", [0.9, 0, 0.6], {"great": 1}, sure=0.5).output == "great and great"


def test_an_edit_must_move_the_sentence_toward_the_target():
    assert rewrite("slow tea", [1, 0], {"awful": 0.9, "great": 0.1}).output == "great tea"


def test_the_last_edit_is_chosen_to_finish_the_turn_and_an_earlier_one_need_not():
    shares = {"fine": 0.7, "great": 0.3}
    assert rewrite("awful tea", [1, 0], shares).output == "fine tea"
    assert rewrite("awful tea", [1, 0], shares, style=2.0).output == "great tea"
    assert rewrite("awful and slow", [1, 0, 0.9], shares, style=3.0).output == "fine and great"


def test_edits_that_leave_the_sentence_deep_in_its_old_style_are_withdrawn():
    result = rewrite("awful awful tea", [1, 0, 0], {"fine": 1})
    assert (result.output, result.status) == ("awful awful tea", Status.NOT_TRANSFERRED)


def test_a_word_can_be_deleted_without_a_tag_for_it():
    assert rewrite("slow tea", [1, 0], {"awful": 1}).output == "slow tea"
    assert rewrite("slow tea", [1, 0], {"awful": 1}, deletion=0.3).output == "tea"


def test_the_confidence_is_the_checks_probability_for_the_output():
    assert rewrite("awful tea", [1, 0], {"fine": 1}).confidence == pytest.approx(1 / (1 + math.exp(-1.5)))


def test_a_word_seen_in_more_company_is_preferred():
    seen, shares = ["we great tea", "tea great and", "and great we", "fine"] * 5, {"fine": 0.6, "great": 0.4}
    assert rewrite("awful tea", [1, 0], shares, seen=seen).output == "fine tea"
    assert rewrite("awful tea", [1, 0], shares, seen=seen, versatility=2.0).output == "great tea"


def test_a_second_edit_avoids_the_word_of_the_first():
    shares = {"great": 0.6, "fine": 0.4}
    assert rewrite("awful and slow", [1, 0, 0.9], shares).output == "great and great"
    assert rewrite("awful and slow", [1, 0, 0.9], shares, echo=0.5).output == "great and fine"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Awful 45 minutes", "Great 45 minutes"),
        ("Gate 12 awful", "Gate 12 great"),
        ("awful and minutes", "great great great"),
        ("2 awful tea", "2 great great"),
    ],
)
def test_a_number_keeps_its_measure_or_its_label_and_no_other_word(text, expected):
    assert rewrite(text, [1, 1, 1], {"great": 1}, check=None, measures=["minutes"]).output == expected


def test_measures_are_the_words_that_often_follow_a_number():
    lines = ["_num_ minutes", "after 5 minutes", "few minutes", "_num_ great", "_num_ great", "_num_ once"]
    assert find_measures(line.split() for line in lines + ["great"] * 30) == ["minutes"]
