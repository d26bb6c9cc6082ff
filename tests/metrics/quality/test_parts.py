import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.core.storage import cache_folder
from restyle.metrics.quality.encoding import LAYERS, encode_texts, encoded_text, plain
from restyle.metrics.quality.fitting.examples import KINDS, Breaker
from restyle.metrics.quality.fitting.fit import fit_fault, fit_formality
from restyle.metrics.quality.heads import apply, fit_ridge, heads
from restyle.metrics.quality.meaning import facts_kept
from restyle.metrics.quality.models import READER
from restyle.metrics.quality.network import OnnxEncoder
from restyle.text.language import FOREIGN, foreign_share
from restyle.text.tokens import Tokenizer

PIECES = ["The", "soup", "wasn't", "Joe's", "I'm", "GREAT", "12", "$4.50", "well,", "(really)", '"fresh"', "it.", "ok!"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map(" ".join))
def test_a_text_and_its_tokens_have_one_plain_spelling(text):
    assert plain(text) == plain(Tokenizer().normalize(text)) == plain(text.upper())


def test_lost_apostrophes_and_masked_numbers_are_put_back():
    assert plain("i don t think it s worth num_num dollars") == "I don't think it's worth 2 dollars."


@pytest.mark.parametrize(
    ("output", "kept"),
    [("ann ate two buns", 1), ("ann ate 3 buns", 0.5), ("bob ate 2 buns", 0.5), ("ann ate buns", 0.8)],
)
def test_facts_are_numbers_however_spelt_and_names(output, kept):
    assert facts_kept(["ann", "ate", "2", "buns"], output.split(), {"ann", "bob"}.__contains__) == kept


def test_the_left_out_scores_of_a_ridge_are_those_of_fits_that_leave_one_out():
    generator = np.random.default_rng(0)
    inside = np.arange(12) < 6
    states = generator.normal(size=(12, 5)) * 4 + inside[:, None]
    design, penalty = np.column_stack([states, np.ones(12)]), np.diag([30] * 5 + [0])
    others, wanted = design[1:], np.where(inside, 1, -1)[1:]
    head = np.linalg.solve(others.T @ others + penalty, others.T @ wanted)
    assert fit_ridge(states, inside)[1][0] == pytest.approx(design[0] @ head)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_fault_changes_a_sentence(kind):
    sentences = [text.split() for text in ("the soup was very cold .", "our waiter is waiting outside today .")]
    breaker = Breaker(sentences, seed=0)
    assert sum(breaker.broken(sentences[0], kind) != sentences[0] for _ in range(20)) >= 10


def test_the_fault_head_learns_which_token_is_broken():
    generator = np.random.default_rng(0)

    def fake(texts):
        for text in texts:
            ids = [int(word) for word in text.split()]
            states = generator.normal(size=(3, len(ids), 4)).astype(np.float32)
            states[..., 0] += 6 * (np.array(ids) == 0)
            yield encoded_text(text, ids, [(0, len(text))] * len(ids), states)

    head = fit_fault(lambda texts: list(fake(texts)), {f"1 2 3 4 {n}": [f"1 2 0 4 {n}"] for n in range(5, 400)})
    assert apply(head, next(fake(["7 0 8 9"])).tokens).argmax() == 1


def test_the_shipped_formality_head_is_what_its_examples_give():
    reader = OnnxEncoder(READER, cache_folder(), LAYERS)
    assert (
        np.corrcoef(fit_formality(lambda texts: encode_texts(reader, texts))[:-1], heads().formality[:-1])[0, 1] > 0.99
    )


def test_slang_is_english_and_german_and_chinese_are_not():
    assert foreign_share(["u gonna b l8 lol", "Bad sushi.", "12", ""]) == 0
    assert foreign_share(["Das Essen war leider kalt.", "送餐太慢了", "Great food."]) > FOREIGN
