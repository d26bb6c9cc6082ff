import pytest

from restyle.core.errors import RestyleError
from restyle.nn.selection import DevSelection, selection_score
from restyle.nn.settings import SelectionSettings


def test_it_learns_the_styles(classifier, demo):
    examples = demo.benchmark.examples
    hits = classifier.hits([example.source for example in examples], [example.style for example in examples])
    assert sum(hits) >= 0.9 * len(hits)


def test_a_padded_batch_gives_what_single_sentences_give(classifier):
    texts = ["", "rude", "the soup was tasty and the waiter was very polite on our first visit ."]
    for text, together in zip(texts, classifier.probabilities(texts), strict=True):
        assert together == pytest.approx(classifier.probabilities([text])[0], abs=1e-6)


def test_an_empty_text_has_no_style_and_an_unknown_style_is_refused(classifier):
    assert classifier.hits(["", ""], ["negative", "positive"]) == [False, False]
    with pytest.raises(RestyleError, match="negative, positive"):
        classifier.hits(["fine"], ["happy"])


def test_selection_wants_enough_accuracy_and_then_content():
    assert selection_score(91, 60, 90) > selection_score(99, 55, 90) > selection_score(85, 66, 90)


def test_selection_prefers_the_references_to_a_copy(classifier, demo):
    examples = demo.corpus.dev_examples
    selection = DevSelection(classifier, examples, SelectionSettings(accuracy=90, sentences=50))
    rewrite = {example.source: example.references[0] for example in examples}
    copy, human = (
        selection.measure(lambda texts, _: texts),
        selection.measure(lambda texts, _: [*map(rewrite.get, texts)]),
    )
    assert copy["self_bleu"] == pytest.approx(100)
    assert human["score"] > copy["score"]
