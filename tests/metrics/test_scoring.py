import pandas as pd
import pytest

import restyle

SOURCES = ["The soup was awful.", "The staff were lovely."]
OUTPUTS = ["The soup was superb.", "The staff were rude."]
TARGETS = ["positive", "Negative"]


def test_the_means_are_those_of_the_sentences_and_stand_beside_a_copys():
    scores = restyle.score(pd.Series(OUTPUTS, index=[7, 3]), iter(SOURCES), TARGETS)
    assert scores.overall == pytest.approx(pd.DataFrame(scores.sentences)["overall"].mean())
    assert scores.overall > 70 > 10 > scores.copy["overall"]
    assert scores.copy == restyle.score(SOURCES, SOURCES, TARGETS).columns
    assert scores.worst(1) == [min(scores.sentences, key=lambda sentence: sentence.overall)]


def test_a_blank_source_is_not_scored_and_the_others_keep_their_lines():
    clean = restyle.score(OUTPUTS, SOURCES, TARGETS, references=[OUTPUTS])
    outputs, sources, targets = ([" ", first, "", second] for first, second in (OUTPUTS, SOURCES, TARGETS))
    scores = restyle.score(outputs, sources, targets, references=[outputs])
    assert (scores.columns, scores.copy, scores.warnings) == (clean.columns, clean.copy, clean.warnings)
    assert [each.overall for each in scores.sentences] == [
        overall for each in clean.sentences for overall in (None, each.overall)
    ]
    assert sorted(each.line for each in scores.worst()) == [2, 4]


def test_an_output_with_no_source_gets_a_warning():
    scores = restyle.score(["It is.", *OUTPUTS], ["", *SOURCES], quality=False)
    assert "line 1 has no source" in scores.warnings[-1]


def test_without_a_target_there_are_two_columns():
    scores = restyle.score(OUTPUTS, SOURCES)
    assert (scores.style, scores.overall) == (None, None)
    assert min(scores.meaning, scores.fluency) > 85


def test_systems_are_tested_against_the_first():
    systems = {"good": OUTPUTS * 10, "same": OUTPUTS * 10, "copy": SOURCES * 10}
    good, same, copy = restyle.compare(systems, SOURCES * 10, TARGETS * 10).values()
    assert (good.p, same.p["overall"]) == ({}, 1)
    assert copy.p["overall"] < 0.001


def test_swapped_texts_get_a_warning():
    assert "swapped" in restyle.score(SOURCES, OUTPUTS, TARGETS).warnings[-1]
    assert "swapped" not in "".join(restyle.score(OUTPUTS, SOURCES, TARGETS).warnings)


def test_another_language_is_not_judged():
    scores = restyle.score(["Das Essen war wirklich sehr gut."], ["Das Essen war wirklich sehr schlecht."], "positive")
    assert (scores.overall, scores.meaning, scores.worst()) == (None, None, [])
    assert "not in English" in scores.warnings[-1]


def test_examples_that_tell_nothing_apart_get_a_warning():
    texts = [f"Train {number} leaves at noon." for number in range(24)]
    scores = restyle.score(OUTPUTS, SOURCES, "odd", examples={"odd": texts[1::2], "even": texts[::2]})
    assert "chance is 50%" in scores.warnings[-1]


@pytest.mark.parametrize(
    ("outputs", "sources", "to", "message"),
    [
        (OUTPUTS[0], SOURCES, None, "outputs must be a list of texts"),
        ([OUTPUTS[0], None], SOURCES, None, "Item 1 of outputs is None"),
        (OUTPUTS[:1], SOURCES, None, "2 sources, and 1 in outputs"),
        ([], [], None, "nothing to score"),
        (OUTPUTS, SOURCES, ["positive", " "], "Line 2 has no target style"),
        (OUTPUTS, SOURCES, "pirate", "Unknown style 'pirate'"),
    ],
)
def test_bad_input_is_named(outputs, sources, to, message):
    with pytest.raises(restyle.RestyleError, match=message):
        restyle.score(outputs, sources, to)
