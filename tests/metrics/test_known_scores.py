"""Our BLEU conventions give the figures that the papers print for the released outputs."""

import pytest

from restyle.metrics.overlap import overlap_scores


def scores(prepared, system):
    examples = prepared.benchmark.examples
    outputs = [example.source for example in examples] if system == "copy" else prepared.benchmark.released[system]
    return overlap_scores(outputs, examples)


@pytest.mark.parametrize(("system", "bleu"), [("copy", 64.29), ("DualRL", 55.23), ("Ma and Li", 57.04)])
def test_yelp_bleu(real, system, bleu):
    assert scores(real("yelp-small"), system)["bleu"] == pytest.approx(bleu, abs=0.01)


@pytest.mark.parametrize(
    ("system", "yelp", "amazon"),
    [
        ("CrossAlign", (6.79, 20.74), (1.57, 2.49)),
        ("StyleEmb", (16.65, 67.43), (13.41, 31.23)),
        ("MultiDec", (11.24, 40.07), (7.87, 18.24)),
        ("RuleBase", (18.02, 57.36), (31.75, 67.75)),
        ("DelRetrGen", (12.62, 36.75), (27.14, 56.44)),
        ("Fan et al.", (12.21, 34.45), (9.79, 20.00)),
    ],
)
def test_human_and_self_bleu(real, system, yelp, amazon):
    for corpus, expected in (("yelp-small", yelp), ("amazon-small", amazon)):
        found = scores(real(corpus), system)
        assert (found["human_bleu"], found["self_bleu"]) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("corpus", "system"), [("yelp-small", "ChatGPT"), ("amazon-small", "ChatGPT"), ("paradetox", "Llama 3")]
)
def test_a_large_models_outputs_line_up_with_their_sources(real, corpus, system):
    assert scores(real(corpus), system)["self_bleu"] > 20  # Out of order, they get under 2.
