"""Ratings and timings enter the report only while they are of its own models."""

import shutil

import pytest

from restyle.report.freshness import current_ratings, current_speed
from support import edit


@pytest.fixture
def corpus(reported, tmp_path):
    return shutil.copytree(reported / "data/toy/yelp-small", tmp_path / "yelp-small")


def test_ratings_go_once_a_rated_output_changes(findings, corpus, capsys):
    (outputs,) = corpus.glob("outputs/nar-*.txt")
    edit(outputs, "other", "unrated")
    assert current_ratings(findings.ratings, corpus) == findings.ratings is not None
    assert current_ratings(findings.ratings.model_copy(update={"rated": {}}), corpus) is None
    edit(outputs, "rated twice", "retrained")
    assert current_ratings(findings.ratings, corpus) is None
    assert "the outputs of nar have changed" in capsys.readouterr().err


def test_timings_go_once_a_timed_model_changes(findings, corpus, capsys):
    models = {"nar": list(corpus.glob("models/nar-*"))}
    assert current_speed(findings.speed, models) == findings.speed is not None
    assert current_speed(findings.speed.model_copy(update={"models": {}}), models) is None
    edit(models["nar"][0] / "weights", "timed", "retrained")
    assert current_speed(findings.speed, models) is None
    assert "the model of nar has changed" in capsys.readouterr().err
