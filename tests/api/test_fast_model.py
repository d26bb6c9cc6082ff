"""What the fast bundled model must do with text as people type it."""

import pytest

import restyle
from restyle.api.model import BUNDLED
from restyle.metrics.typed_reviews import pass_rates, typed_cases
from restyle.text.sentences import sentence_spans


@pytest.fixture(scope="module")
def model():
    return restyle.load("fast")


def test_it_is_small_and_has_its_card():
    assert sum(file.stat().st_size for file in BUNDLED.rglob("*") if file.is_file()) <= 5_000_000
    assert "Apache-2.0" in (BUNDLED.parent / "README.md").read_text()


@pytest.mark.parametrize(
    ("text", "to", "goes", "stays"),
    [
        ("The waiter was rude.", "positive", "rude", ["The waiter was ", "."]),
        ("Zoë at Café Nakamura was SO rude to us!! 🍜", "positive", "rude", ["Zoë at Café Nakamura", "SO", "!! 🍜"]),
        ("Our server  José was wonderful 😀", "negative", "wonderful", ["Our server  José was ", "😀"]),
        ("The pizza at Great Wall was delicious.", "negative", "delicious", ["Great Wall"]),
    ],
)
def test_the_style_word_changes_and_names_stay(model, text, to, goes, stays):
    output = model.transfer(text, to)
    assert goes not in output
    assert [part for part in stays if part not in output] == []


@pytest.mark.parametrize(
    ("text", "fact"),
    [("The soup wasn't good and it cost $12.50.", "$12.50"), ("The steak wasn’t fresh at 7:30.", "7:30")],
)
def test_a_negation_goes_and_a_number_stays(model, text, fact):
    output = model.transfer(text, "positive")
    assert fact in output
    assert not any(negation in output for negation in ("n't", "n’t", " not "))


@pytest.mark.parametrize("to", ["negative", "positive"])
@pytest.mark.parametrize("text", ["We parked on 5th Street.", "这家店在市中心。"])
def test_a_sentence_with_no_sentiment_is_left_alone(model, text, to):
    assert model.transfer([text], to) == [text]


@pytest.mark.parametrize(("kind", "least"), [("facts", 98), ("contractions", 98), ("neutral", 85)])
def test_it_passes_most_typed_reviews_of_each_kind(model, kind, least):
    cases = [case for case in typed_cases() if case.kind == kind]
    outputs = [model.transfer(case.text, case.to) for case in cases]
    assert pass_rates(cases, outputs, hits=None)[kind]["passed"] >= least


def test_a_long_review_comes_back_whole_and_rewritten_to_its_end(model):
    complaints = ["The waiter was rude.", "The food was terrible!", "Our room was dirty.", "The service was slow."]
    output = model.transfer(" ".join(complaints * 10), "positive")
    sentences = [output[start:end] for start, end in sentence_spans(output)]
    assert (len(sentences), " ".join(sentences)) == (40, output)
    assert set(sentences).isdisjoint(complaints)


def test_an_endless_sentence_is_rewritten_to_its_end(model):
    output = model.transfer("the waiter was rude, " * 200, "positive")
    assert (output.count("waiter"), output.count("rude")) == (200, 0)
