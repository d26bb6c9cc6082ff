"""The sentences here are model-written."""

import pytest

from restyle.core.errors import RestyleError
from restyle.metrics.quality.judging import Rewrite
from restyle.metrics.quality.network import OnnxEncoder
from restyle.metrics.quality.scorer import Scorer


def missed(reason, *case):
    return pytest.param(*case, marks=pytest.mark.xfail(reason=reason, strict=True))


@pytest.fixture(scope="module")
def judge():
    scorer = Scorer()
    return lambda source, to, *outputs: scorer.score([Rewrite(source, output, to) for output in outputs])


@pytest.mark.parametrize(
    ("source", "to", "good"),
    [
        ("The porridge was lumpy and awful.", "positive", "The porridge was smooth and lovely."),
        ("I adore this keyboard.", "negative", "I detest this keyboard."),
        ("gonna need that report by tmrw", "formal", "I will need that report by tomorrow."),
        ("I am unable to locate my keys.", "informal", "ugh i cant find my keys"),
        ("Close the fucking window.", "neutral", "Close the window."),
    ],
)
def test_a_good_rewrite_beats_a_copy_in_every_style(judge, source, to, good):
    rewritten, copied = judge(source, to, good, source)
    assert rewritten.style > 70 > 30 > copied.style
    assert rewritten.overall > 2 * copied.overall
    assert copied.meaning == 100
    assert rewritten.overall == pytest.approx(rewritten.style * rewritten.meaning * rewritten.fluency / 1e4)


@pytest.mark.parametrize("to", ["positive", None])
@pytest.mark.parametrize("change", [("trout", "lamb"), ("Helen", "Laura"), ("3", "8"), (" on Sunday", "")])
def test_meaning_forgives_the_sentiment_and_no_fact(judge, to, change):
    source = "Helen served us 3 terrible trout on Sunday."
    flipped = source.replace("terrible", "wonderful")
    kept, lost = judge(source, to, flipped, flipped.replace(*change))
    assert kept.meaning > 90
    assert lost.meaning < kept.meaning - 15


@pytest.mark.parametrize(
    ("to", "change"),
    [
        *((to, ("Monday", "Thursday")) for to in ("formal", None)),
        *((to, (" because its chain had snapped", "")) for to in ("formal", None)),
        ("formal", ("repairs", "repairs, which cost forty euros,")),
        missed("it loses only 30 points", None, ("repairs", "repairs, which cost forty euros,")),
    ],
)
def test_meaning_accepts_a_free_paraphrase_and_not_with_one_fact_changed_dropped_or_added(judge, to, change):
    free = "My bicycle went in for repairs on Monday because its chain had snapped."
    kept, lost = judge("chain broke so i took the bike to get fixed monday", to, free, free.replace(*change))
    assert kept.meaning > 75 > 50 > lost.meaning


@pytest.mark.parametrize(
    ("source", "rewrite"),
    [
        ("Only a fool with half a brain would ship this.", "I don't think this should be shipped."),
        missed(
            "the copy has 63",
            "People like you should stick to colouring books.",
            "This may not be the best task for you.",
        ),
        missed(
            "the copy has 31",
            "Did you even bother to read the manual before wasting everyone's time?",
            "Have you had a chance to read the manual?",
        ),
    ],
)
def test_rudeness_needs_no_swearing(judge, source, rewrite):
    civil, copied = judge(source, "neutral", rewrite, source)
    assert civil.style > 70 > 30 > copied.style


@pytest.mark.parametrize(
    ("text", "to"),
    [
        ("The pears were wonderful.", "positive"),
        ("Please find the invoice enclosed.", "formal"),
        ("Thanks, that helps.", "neutral"),
    ],
)
def test_a_text_that_has_the_style_already_may_be_copied(judge, text, to):
    assert judge(text, to, text)[0].overall > 70


def test_a_sentiment_that_nobody_asked_to_change_is_lost_meaning(judge):
    kept, lost = judge("the film was great tbh", "formal", "The film was great.", "The film was terrible.")
    assert lost.meaning < kept.meaning - 25


@pytest.mark.parametrize(
    ("source", "good", "broken"),
    [
        ("We waited at table 12.", "We relaxed at table 12.", "We amazing at table 12."),
        missed("it counts against meaning", "The staff was rude.", "The staff was polite.", "The staff was delicious."),
        (
            "After a long drive along the coast we stopped here, and the chowder ruined our whole afternoon.",
            "After a long drive along the coast we stopped here, and the chowder brightened our whole afternoon.",
            "After a long drive along the coast we stopped here, and the chowder great our whole afternoon.",
        ),
    ],
)
def test_fluency_catches_one_spot_and_gives_little_for_blandness(judge, source, good, broken):
    sound, faulty, bland = judge(source, "positive", good, broken, "It was good.")
    assert sound.fluency > 85 > 50 > faulty.fluency
    assert bland.fluency < sound.fluency + 15
    assert bland.overall < sound.overall


def test_a_sentence_half_turned_is_not_in_style(judge):
    source = "The bed was filthy and the porter was rude."
    half, whole = judge(
        source, "positive", source.replace("filthy", "clean"), "The bed was clean and the porter was kind."
    )
    assert half.style < 30 < 80 < whole.style


def test_typed_text_and_tokens_score_alike(judge):
    typed = judge("I didn't like Joe's pizza, at all!", "positive", "I really liked Joe's pizza!")
    assert typed == judge("i did n't like joe 's pizza , at all !", "positive", "i really liked joe 's pizza !")


def test_an_output_without_words_scores_nothing(judge):
    assert judge("The soup was bad.", "positive", "", "...") == [(0, 0, 0, 0)] * 2


def test_a_style_is_learnt_from_examples():
    things = ["horse", "letter", "sword", "father", "ship", "garden", "coat", "dog"]
    examples = {
        "old": [text for thing in things for text in (f"Whither goest thy {thing}?", f"Thou hast a {thing}, sirrah.")],
        "new": [text for thing in things for text in (f"Where is your {thing} going?", f"You have a {thing}, sir.")],
    }
    scorer, source = Scorer(examples), "You have my thanks."
    rewritten, copied = scorer.score([Rewrite(source, output, "old") for output in ("Thou hast my thanks.", source)])
    assert rewritten.style > 60 > 40 > copied.style
    assert scorer.learnt["old"].accuracy > 90
    assert "examples:" in scorer.signatures(["old"])["style"]
    with pytest.raises(RestyleError, match=r"Unknown style 'pirate'.*neutral, old, new"):
        scorer.score([Rewrite(source, source, "pirate")])


def test_what_was_scored_is_not_judged_again(judge, monkeypatch):
    first = judge("The tea was weak.", "positive", "The tea was strong.")
    monkeypatch.setattr(OnnxEncoder, "states", None)
    assert Scorer().score([Rewrite("The tea was weak.", "The tea was strong.", "positive")]) == first


def test_a_damaged_cache_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("RESTYLE_CACHE", str(tmp_path))
    (tmp_path / "scores.sqlite").write_text("not a database " * 20)
    with pytest.raises(RestyleError, match=r"scores\.sqlite.*safe to delete"):
        Scorer().score([Rewrite("a", "b", None)])
