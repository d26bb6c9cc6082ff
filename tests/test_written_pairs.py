import json
import os
from collections import Counter

import pytest
import regex

from default.written_pairs import fetch_texts, read_written_pairs
from restyle.data.corpora.download import download, sources
from restyle.methods.compact.bundling import samples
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
def test_no_sentence_that_grades_a_model_is_among_them(pairs, tmp_path):
    download([sources()[name] for name in samples.FILES], tmp_path)
    graded = {sample.source for split in ("dev", "test") for sample in samples.draw(tmp_path, split)}
    assert graded.isdisjoint(pair.source for pair in pairs)
