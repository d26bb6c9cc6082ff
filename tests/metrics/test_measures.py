import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from restyle.core.vocabulary import END, Vocabulary
from restyle.data.corpus import Corpus, Example
from restyle.metrics.gru import GruLanguageModel
from restyle.metrics.overlap import overlap_scores
from restyle.metrics.settings import GruSettings, VectorSettings, YardstickSettings
from restyle.metrics.word_models import WordVectors
from restyle.metrics.yardsticks import yardsticks
from support import DEMO

COMPASS = WordVectors(
    VectorSettings(**DEMO["judges"]["vectors"]),
    Vocabulary(["east", "north", "west"]),
    np.array([[3, 0], [0, 1], [-2, 0]], dtype=np.float32),
)
BAGS = st.lists(st.sampled_from(["east", "north", "west", "rare", "odd"]), max_size=5)


def test_bleu_averages_the_directions_and_the_others_pool_them():
    examples = [Example("a b c d", "x", "y", ["a b c d"]), Example("e f g h i j k l", "y", "x", ["m n o p q r s t"])]
    scores = overlap_scores([example.source for example in examples], examples)
    assert scores["bleu"] == pytest.approx(50)
    assert scores["human_bleu"] == pytest.approx(100 * (4 / 12 * 3 / 10 * 2 / 8 * 1 / 6) ** 0.25)
    assert (scores["self_bleu"], scores["unchanged"]) == pytest.approx((100, 100))


def test_word_movers_distance_by_hand():
    assert COMPASS.distance(["east", "north"], ["north", "west"]) == pytest.approx(1)
    assert COMPASS.distance(["east", "rare"], ["rare"]) == pytest.approx(math.sqrt(2) / 2)
    assert COMPASS.distance([], ["east"]) == pytest.approx(math.sqrt(2))


@given(BAGS, BAGS)
def test_word_movers_distance_is_symmetric_and_ignores_order(first, second):
    assert COMPASS.distance(first, second) == pytest.approx(COMPASS.distance(second, first))
    assert COMPASS.distance(first, first[::-1]) == pytest.approx(0)


def test_gru_perplexity_weighs_sentences_equally_and_counts_the_end():
    model = GruLanguageModel(GruSettings(**DEMO["judges"]["gru"]), Vocabulary(["a"])).eval().requires_grad_(False)
    model.embedding.weight.zero_()
    model.bias.fill_(-torch.inf)
    model.bias[[END, 4]] = torch.tensor([0.2, 0.8]).log()
    losses = [-math.log(0.2), -(3 * math.log(0.8) + math.log(0.2)) / 4]
    assert model.perplexity([[], ["a"] * 3]) == pytest.approx(math.exp(sum(losses) / 2))


def test_yardsticks(demo):
    train = {
        "negative": ["the soup was vile"] * 40,
        "positive": ["the soup was superb"] * 25 + ["the soup was fine"] * 15,
    }
    example = Example("the vile soup", "negative", "positive", ["the fine soup", "good soup"], "The fine soup")
    settings = YardstickSettings(append_words=2, delete_ratio=5, smoothing=1)
    trials = yardsticks(Corpus(demo.corpus.info, train, {}, []), [example], settings)
    assert {name: trial.outputs[0] for name, trial in trials.items()} == {
        "copy": "the vile soup",
        "append": "the vile soup superb fine",
        "delete": "the soup",
        "human": "the fine soup",
    }
    assert trials["human"].examples == [Example("the vile soup", "negative", "positive", ["good soup"])]
