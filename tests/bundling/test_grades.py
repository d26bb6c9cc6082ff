"""From the grades of the default model's rewrites to its confidence, its threshold and its scores."""

import random

import pytest

from default.calibration import as_chosen, calibrate, threshold
from default.grades import is_graded, shares, with_grades
from default.recipe import Choice
from default.rows import write_rows
from restyle.core.errors import RestyleError
from restyle.methods.confidence import Calibration, RewriteFeatures
from restyle.methods.decoding import Decoding

EDIT = [[0, 3, "good"]]


def row(confidence, *, keepable=True, needs=True, to="a"):
    return {"to": to, "needs": needs, "rewrites": [{"changes": EDIT, "confidence": confidence, "keepable": keepable}]}


def test_calibration_finds_the_share_of_rewrites_that_are_kept():
    rng, kept = random.Random(0), {("a", 1): 0.9, ("a", 3): 0.2, ("b", 1): 0.5, ("b", 3): 0.4}
    grades = [
        {"to": to, **RewriteFeatures(doubt, 0, 4, 4, 0, 0, 0)._asdict(), "keepable": rng.random() < share}
        for (to, doubt), share in [*kept.items()] * 500
    ]
    fitted = calibrate(grades)
    for (to, doubt), share in kept.items():
        assert RewriteFeatures(doubt, 0, 4, 4, 0, 0, 0).confidence(fitted, to) == pytest.approx(share, abs=0.05)


def test_a_sample_is_graded_again_only_if_it_needs_a_change_and_has_a_new_rewrite():
    stored = {"old": {"need": "Edit", "grades": [[EDIT, "yes"]]}, "new": {"need": "Edit", "grades": []}}
    stored["fine"] = {"need": "Fine", "grades": []}
    found = [is_graded({**row(0.9), "key": key}, stored) for key in ("old", "new", "fine", "unknown")]
    assert found == [True, False, True, False]


def test_a_rewrite_under_the_threshold_is_a_miss():
    needless = [row(confidence, keepable=False, needs=False) for confidence in (0.9, 0.2)]
    rows = [row(0.9), row(0.2), row(0.9, keepable=False), {"needs": True, "rewrites": []}, *needless]
    assert list(map(str, shares(rows, 0.5))) == ["33% of 3", "25% of 4", "50% of 2"]


def test_the_threshold_holds_for_the_worst_style_and_for_the_sentences_that_need_no_change():
    rows = [*[row(0.6)] * 50, *[row(0.9, to="b")] * 2, row(0.7, keepable=False, to="b")]
    wanted = Choice(enough=1, hopeless=0, precision=0.85, unchanged=0.95)
    assert threshold(rows, wanted) == 0.71
    assert threshold([*rows, *[row(0.9)] * 9, row(0.8, keepable=False, needs=False)], wanted) == 0.81


@pytest.mark.parametrize(("enough", "hopeless", "turned"), [(0.7, 0.2, 1), (0.99, 0.2, 3), (0.7, 0.3, -1)])
def test_dev_is_scored_on_the_rewrite_that_the_model_would_choose(enough, hopeless, turned):
    offers = [{"features": RewriteFeatures(0, 0, each, 0, 0, 0, 0)._asdict()} for each in (-1, 1, 3, 2)]
    search = {"beam": 4, "offers": 4, "enough": enough, "hopeless": hopeless, "min_confidence": 0}
    decoding = Decoding(**search, calibration=Calibration(weights={"turned": 1}))
    [own] = as_chosen({"to": "a", "rewrites": offers}, decoding)["rewrites"]
    assert own["features"]["turned"] == turned


def test_a_rewrite_is_keepable_only_by_its_own_grade_and_where_it_was_needed(tmp_path, monkeypatch):
    monkeypatch.setattr("default.grades.DATA", tmp_path)
    graded = [{"key": "Edit", "need": "Edit", "grades": [[EDIT, "yes"]]}, {"key": "Fine", "need": "Fine", "grades": []}]
    write_rows(tmp_path / "graded/dev.jsonl", graded)
    rows = with_grades([{"key": key, "rewrites": [{"changes": EDIT}]} for key in ("Edit", "Fine")], "dev")
    assert [each["rewrites"][0]["keepable"] for each in rows] == [True, False]
    for ungraded in ({"key": "Edit", "rewrites": [{"changes": [[0, 3, "fine"]]}]}, {"key": "new", "rewrites": []}):
        with pytest.raises(RestyleError, match="lacks a grade"):
            with_grades([ungraded], "dev")
