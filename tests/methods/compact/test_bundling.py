"""The default model's training text and grades."""

import random
from statistics import fmean

import pytest

from restyle.api.model import NAMED
from restyle.core.model_folder import read_description
from restyle.methods.compact.bundling.__main__ import description
from restyle.methods.compact.bundling.examples import LABELS, bundled_examples, readings
from restyle.methods.compact.bundling.grades import calibrate, read_grades, shares, tables
from restyle.methods.compact.model import KIND, Description, RewriteFeatures


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("It was [not |]good[, idiot|].", ["It was not good, idiot.", "It was good."]),
        ("[Hot|Cold|Hot] [but|and|and] [dry|dry|moist]", ["Hot but dry", "Cold and dry", "Hot and moist"]),
        ("[a|b] [c|d|e]", []),
        ("[a|b] c]", []),
    ],
)
def test_a_line_has_a_reading_for_each_part_of_its_brackets(line, expected):
    assert readings(line) == expected


def test_only_a_text_of_another_style_is_given_a_rewrite():
    examples = [example for own in bundled_examples([], 0) for example in own]
    assert {example.label for example in examples} == set(LABELS)
    assert [each for each in examples if each.rewrite and each.label in (each.to, "(no style)")] == []


def test_calibration_finds_the_share_of_rewrites_that_are_kept():
    rng, shares = random.Random(0), {("a", 1): 0.9, ("a", 3): 0.2, ("b", 1): 0.5, ("b", 3): 0.4}
    grades = [
        {"to": to, **RewriteFeatures(doubt, 0, 4, 4, 0, 0)._asdict(), "keepable": rng.random() < share}
        for (to, doubt), share in [*shares.items()] * 500
    ]
    fitted = calibrate([*grades, {"to": "a", "doubt": "", "keepable": 0}])
    for (to, doubt), share in shares.items():
        assert RewriteFeatures(doubt, 0, 4, 4, 0, 0).confidence(fitted, to) == pytest.approx(share, abs=0.05)


def test_the_bundled_confidence_is_the_one_that_the_grades_of_dev_give():
    stored, fitted = read_description(NAMED["default"], KIND, Description).decoding, description().decoding
    evidence = RewriteFeatures(1.2, -0.3, 3, 4, 0.7, 0)
    assert stored.min_confidence == fitted.min_confidence
    for to in fitted.calibration.styles:
        assert evidence.confidence(stored.calibration, to) == pytest.approx(
            evidence.confidence(fitted.calibration, to), abs=0.01
        )


def test_a_rewrite_under_the_threshold_is_a_miss():
    fields = ("needs", "changed", "keepable", "confidence")
    rows = ["1,1,1,0.9", "1,1,1,0.2", "1,1,0,0.9", "0,1,0,0.9", "0,1,0,0.2"]
    grades = [dict(zip(fields, row.split(","), strict=True)) for row in rows]
    assert shares(grades, 0.5) == ["33% of 3", "33% of 3", "50% of 2"]


@pytest.mark.parametrize("rank", "123")
def test_the_card_shows_what_the_grades_of_the_alternatives_give(rank):
    rows = [row for row in read_grades("alternatives") if row["rank"] == rank]
    kept, sure = (fmean(float(row[name]) for row in rows) for name in ("keepable", "confidence"))
    assert f"| {rank} | {kept:.0%} of {len(rows)} | {sure:.2f} |" in NAMED["default"].with_name("README.md").read_text()


def test_the_card_shows_what_the_grades_of_test_give():
    card = NAMED["default"].with_name("README.md").read_text()
    assert all(table in card for table in tables(read_grades("test"), description().decoding.min_confidence))
