import json
import os
import random
from collections import Counter

import pytest
import regex

from default import DATA, samples
from default.rows import read_rows
from default.sentences import sentence_of
from default.written_lines import draw_lines, readings
from default.written_pairs import fetch_texts, read_written_pairs
from support import ROOT

FOLDER = ROOT / "bundling/pairs"
needs_corpora = pytest.mark.skipif("RESTYLE_MIRROR" not in os.environ, reason="set RESTYLE_MIRROR")


@pytest.fixture(scope="module")
def pairs():
    return list(read_written_pairs(FOLDER, fetch_texts()))


def test_a_row_is_changes_to_a_sentence_of_a_text(tmp_path):
    row = {"origin": "a", "text": 1, "start": 4, "end": 16, "to": {"formal": [[0, 5, "I cannot"]], "informal": []}}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    assert list(read_written_pairs(tmp_path, {"a": ["", "Hi. can't come!! Bye."]})) == [
        ("a", "can't come!!", "formal", "I cannot come!!"),
        ("a", "can't come!!", "informal", "can't come!!"),
    ]


@needs_corpora
def test_the_card_counts_what_is_stored(pairs):
    counts, card = Counter((p.to, p.source != p.target) for p in pairs), (FOLDER / "README.md").read_text("utf-8")
    assert f"{len(pairs):,} model-written examples for {len({pair.source for pair in pairs}):,} real" in card
    for style in {pair.to for pair in pairs}:
        assert regex.search(rf"`{style}` \| {counts[style, True]:,} \| \d+ \| {counts[style, False]:,} \|", card)


@needs_corpora
def test_no_sentence_that_measures_the_model_taught_it_and_none_is_in_two_splits(pairs, monkeypatch):
    monkeypatch.chdir(ROOT)
    drafted = {sentence_of(row) for name in ("draft", "finish") for row in read_rows(DATA / f"graded/{name}.jsonl")}
    drawn = [sample.source for split in samples.SPLITS for sample in samples.draw(split)]
    assert set(drawn).isdisjoint({pair.source for pair in pairs} | drafted)
    assert len(set(drawn)) == len(drawn)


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


def test_lines_with_several_brackets_are_drawn_first_and_are_rewritten_to_the_style_that_is_named(tmp_path):
    (tmp_path / "sentiment.txt").write_text("[bad|good]\n[cold|hot] [dry|moist]\n[hot|cold|hot] [dry|dry|moist]\n" * 20)
    found = {pair[1:] for pair in draw_lines(tmp_path, {"sentiment*": 40}, random.Random(0))}
    assert found == {
        ("cold dry", "positive", "hot moist"),
        ("hot moist", "negative", "cold dry"),
        ("hot dry", "positive", "hot moist"),
        ("hot dry", "negative", "cold dry"),
    }


@pytest.mark.parametrize(("name", "to"), [("casual", "informal"), ("formality", "formal")])
def test_a_line_of_formality_is_learnt_in_its_files_direction_and_keeps_its_capitals(tmp_path, name, to):
    (tmp_path / f"{name}.txt").write_text("[One|Other] way.\n" * 40)
    found = {pair[1:] for pair in draw_lines(tmp_path, {f"{name}*": 40}, random.Random(0))}
    assert found == {("One way.", to, "Other way.")}
