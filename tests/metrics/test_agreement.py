import math
import os
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from restyle.data.corpora.download import download, sources
from restyle.data.corpora.rated import RATED_SETS, Rated, Rating
from restyle.data.corpus import Example
from restyle.metrics.agreement import _weighted_spearman, agreement
from restyle.metrics.metric import mean_rows
from restyle.report.agreement import by_sentence, by_system, every_column
from support import overlap_statistics


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(0, 3)), max_size=12))
def test_a_weighted_correlation_is_that_of_repeated_pairs(rows):
    first, second, counts = np.array([(0, 1, 1), (1, 0, 1), *rows]).T
    expected = spearmanr(first.repeat(counts), second.repeat(counts))[0]
    assert _weighted_spearman(first * 1.0, second * 1.0, counts[None])[0] == pytest.approx(expected)


def test_each_column_gets_its_correlations_and_tables():
    generator = np.random.default_rng(0)
    rated = [
        Rated(f"system {system}", Example(f"a b {source}", "x", "y"), f"a b {system}", [Rating(a, b, math.nan)] * 2)
        for system in range(6)
        for source in range(30)
        for a, b in [(generator.random(2) + system) / 6]
    ]
    meanings = [each.mean.meaning for each in rated]
    statistics = overlap_statistics([each.output for each in rated], [each.example for each in rated]) | {
        "meaning": mean_rows(meanings),
        "self_wmd": mean_rows(1 - value for value in meanings),
        "similarity": mean_rows(noise := generator.random(len(rated))),
        "overall": mean_rows(each.mean.overall for each in rated),
    }
    table = pd.DataFrame(agreement(rated, statistics))
    found = table.set_index(["aspect", "level", "column"]).sort_index().loc["meaning", "sentence"]
    assert found.loc[["meaning", "self_wmd", "raters"], "spearman"].tolist() == pytest.approx([1, 1, 1])
    chance = found.loc["similarity"]
    assert chance.low < chance.spearman == pytest.approx(spearmanr(noise, meanings)[0])
    assert found.loc["meaning - similarity", "spearman"] == pytest.approx(1 - chance.spearman)
    assert "fluency" not in set(table["aspect"])
    assert "`self_wmd` 1.00" in by_sentence({"mir": table})
    assert "1.00 [1.00, 1.00]" in by_system({"mir": table})
    assert "## By system (6)" in every_column("mir", table)


@pytest.mark.skipif(not os.environ.get("RESTYLE_MIRROR"), reason="needs the public ratings: set RESTYLE_MIRROR")
@pytest.mark.parametrize(("name", "systems", "each"), [("mir", 12, 244), ("dale", 3, 200), ("lai", 9, 80)])
def test_a_rated_set_is_read_whole_and_split_by_source(tmp_path, name, systems, each):
    download((sources()[file] for file in RATED_SETS[name].files()), tmp_path)
    rated = list(RATED_SETS[name].read(tmp_path))
    assert list(Counter(one.system for one in rated).values()) == [each] * systems
    assert all(0 <= one.mean.overall <= 1 for one in rated)
    held, chosen = ({one.example.source for one in rated if one.held_out == side} for side in (True, False))
    assert held.isdisjoint(chosen)
    assert 0.4 < len(held) / len(held | chosen) < 0.6
