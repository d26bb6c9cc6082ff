"""The guarantees that hold whatever the network predicts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.core.errors import RestyleError
from restyle.core.vocabulary import Vocabulary
from restyle.data.corpus import CorpusInfo
from restyle.methods.edit.bigrams import BigramTable
from restyle.methods.edit.choice import Prediction, Tag
from restyle.methods.edit.model import EditDescription, Editor
from restyle.methods.edit.search import SPANS
from restyle.methods.rewriter import Status
from restyle.text.edits import Edit, apply_changes
from restyle.text.tokens import Tokenizer

PLAIN = ["the", "soup", "was", "wasn't", "won't", "bad", "good"]
FACTS = ["$12.50", "8:30", "Bad Soup", "https://a.example/good", "🍜", "2", "Zoë"]
TAGS = [
    f"{first} {' *' * (last - first)} > {words}"
    for first, last in SPANS
    for words in ("", "fine", "very fine")
    if words or first < last
]
SENTENCES = st.lists(st.sampled_from(PLAIN * 2 + FACTS), max_size=9).map(lambda words: ["the", *words])


def editor(status=(0.98, 0.01, 0.01), seed=0):
    def predict(tokens, styles):
        rng = np.random.default_rng(seed)
        tags, shares = rng.integers(len(TAGS), size=(*tokens.shape, 5)), np.full((*tokens.shape, 5), 0.2)
        return Prediction(np.tile(status, (len(tokens), 1)), rng.random(tokens.shape), tags, shares)

    corpus = CorpusInfo(styles=["negative", "positive"], tokenizer=Tokenizer(number="_num_"), training_text="toy")
    vocabulary = Vocabulary([*PLAIN, "_num_", "$"])
    description = EditDescription(corpus=corpus, tags=TAGS, strength=0.9, unknown_limit=0.4)
    return Editor(description, vocabulary, BigramTable.count([], len(vocabulary)), predict)


@given(SENTENCES, st.integers(0, 1000))
def test_facts_stay_and_contractions_stay_whole(words, seed):
    text = " ".join(words)
    (result,) = editor(seed=seed).rewrite([text], "positive")
    for fact in FACTS:
        assert result.output.count(fact) == text.count(fact)
    assert set(result.output.split()) <= {*" ".join(words).split(), "very", "fine"}
    assert result.output.strip()
    assert apply_changes(text, result.changes) == result.output
    assert (result.status == Status.CHANGED) == bool(result.changes)


@given(SENTENCES)
def test_strength_zero_changes_nothing(words):
    assert editor((1, 0, 0)).transfer([" ".join(words)], "positive", 0) == [" ".join(words)]


@pytest.mark.parametrize(
    ("status", "text", "expected", "confidence"),
    [
        ((0.8, 0.1, 0.1), "the soup was bad", Status.CHANGED, 0.9),
        ((0.05, 0.9, 0.05), "the soup was good", Status.IN_STYLE, 0.9),
        ((0.05, 0.15, 0.8), "the soup was", Status.NOT_TRANSFERRED, 0.15),
        ((1, 0, 0), "die Suppe war bad", Status.NOT_TRANSFERRED, 0),
        ((1, 0, 0), " ", Status.NOT_TRANSFERRED, 0),
        ((1, 0, 0), "bad " * 3000, Status.NOT_TRANSFERRED, 0),
    ],
    ids=["changed", "in style", "unsure", "foreign", "blank", "endless"],
)
def test_each_sentence_has_a_status_and_a_confidence(status, text, expected, confidence):
    (result,) = editor(status).rewrite([text], "positive")
    assert (result.status, result.confidence) == (expected, pytest.approx(confidence))
    assert (result.output == text) == (expected != Status.CHANGED)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a"], "happy"), "negative, positive"),
        ((["a"], "positive", 1.5), "from 0 to 1"),
        (("a", "positive"), "a list"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(RestyleError, match=message):
        editor().transfer(*arguments)


def test_a_tag_fits_any_word_at_its_site_but_only_the_neighbours_that_it_removed():
    tag = Tag.of(Edit(2, 1, 3, ("a", "poor")), ["what", "an", "ideal", "spot"])
    assert Tag.parse(str(tag)) == tag
    assert tag.at(1, ["an", "excellent"]) == Edit(1, 0, 2, ("a", "poor"))
    assert tag.at(1, ["so", "excellent"]) is tag.at(0, ["excellent", "an"]) is None
    assert Tag.of(Edit(0, 0, 1, ()), ["not", "good"]).at(0, ["very", "good"]) is None


def test_a_seam_that_the_text_never_has_loses_to_one_that_it_has():
    vocabulary = Vocabulary(["a", "an", "ideal", "poor", "awful"])
    seams = BigramTable.count(
        [vocabulary.encode(line.split()) for line in ["an ideal", "a poor", "an awful"] * 30], len(vocabulary)
    )

    def predict(tokens, styles):
        tags, shares = np.tile([0, 1], (1, 3, 1)), np.tile([0.7, 0.3], (1, 3, 1))
        return Prediction(np.array([[1, 0, 0]]), np.array([[0, 1, 0]]), tags, shares)

    description = editor().description.model_copy(update={"tags": ["0 * > poor", "0 * > awful"]})
    assert Editor(description, vocabulary, seams, predict).transfer(["An ideal"], "negative") == ["An awful"]
