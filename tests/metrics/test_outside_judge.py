"""The pretrained classifier of `acc_outside`."""

import pytest

from restyle.core.errors import RestyleError
from restyle.core.params import read_yaml
from restyle.metrics.pretrained import OutsideJudge
from restyle.metrics.settings import OutsideClassifier
from restyle.nn.devices import CPU
from support import ROOT

CORPORA = read_yaml(ROOT / "params.yaml")["corpora"]


def judge_of(corpus, **changes):
    return OutsideJudge(OutsideClassifier(**CORPORA[corpus]["outside"] | changes), CPU)


@pytest.mark.parametrize(
    ("corpus", "texts"),
    [
        ("yelp", {"negative": "The soup was awful.", "positive": "The soup was lovely."}),
        ("paradetox-long", {"toxic": "You are a stupid idiot.", "neutral": "I think that you are mistaken."}),
    ],
)
def test_a_text_has_only_its_own_style_and_an_empty_one_has_none(corpus, texts):
    judge = judge_of(corpus)
    for style in texts:
        assert judge.hits([*texts.values(), ""], [style] * 3).tolist() == [*(own == style for own in texts), False]


def test_a_label_that_no_style_names_is_not_asked():
    judge = judge_of("paradetox-long", labels={"menacing": "threat", "calm": None})
    assert judge.hits(["You are a stupid idiot.", "I will find you and kill you."], ["calm", "menacing"]).all()


def test_a_label_that_the_model_lacks_is_refused():
    with pytest.raises(RestyleError, match="has the labels toxic, severe_toxic"):
        judge_of("paradetox-long", labels={"toxic": "toxic", "neutral": "neutral"})
