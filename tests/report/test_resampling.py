from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from restyle.metrics.metric import mean_rows
from restyle.metrics.significance import Bootstrap
from restyle.report.comparisons import intervals, paired_tests

SIZE = 400
ONE_WAY = ["x"] * SIZE


def compare(systems, released=()):
    samples = Bootstrap(systems, ONE_WAY)
    return paired_tests(samples, [name for name in systems if name not in released], released)


def run(values, column="acc"):
    return {column: mean_rows(values)}


def test_an_interval_and_a_p_value_agree_with_the_normal_theory():
    generator = np.random.default_rng(0)
    baseline = generator.normal(50, 10, SIZE)
    noise = generator.normal(0, 1, SIZE)
    better = baseline + noise - noise.mean() + 0.09
    low, high = intervals(Bootstrap({"nar": [run(baseline)]}, ONE_WAY)).loc[0, ["low", "high"]]
    assert (low, high) == pytest.approx(stats.norm.interval(0.95, baseline.mean(), stats.sem(baseline)), abs=0.1)
    # The difference is a fifth of either score's standard error, so only a paired test can come near it.
    test = compare({"nar": [run(baseline)], "ar": [run(better)]}).iloc[0]
    assert test["difference"] == pytest.approx(0.09, abs=1e-5)
    assert "p_seeds" not in test
    assert 0.03 < test["p"] == pytest.approx(stats.ttest_rel(better, baseline).pvalue, abs=0.02)


@pytest.mark.parametrize("over_seeds", [False, True])
def test_an_interval_leaves_out_0_exactly_where_p_is_under_5_percent(over_seeds):
    """Hits and misses give ties, and the skewed scores a lopsided spread. Many of the pairs are near the line."""
    generator = np.random.default_rng(0)
    hits = {f"hits{n}": [run(generator.random(60) < 0.6 + n / 40) for _ in range(2)] for n in range(15)}
    skewed = {f"skewed{n}": [run(generator.exponential(1 + n / 20, 60)) for _ in range(2)] for n in range(15)}
    samples = Bootstrap(hits | skewed, ["x"] * 60)
    pairs = [*combinations(hits, 2), *combinations(skewed, 2)]
    tests = [samples.difference([pair], "acc", over_seeds=over_seeds) for pair in pairs]
    assert sum(0.03 < test.p < 0.08 for test in tests) > 5
    assert [test for test in tests if (test.p < 0.05) != (test.low > 1e-9 or test.high < -1e-9)] == []


def test_equal_systems_do_not_differ_and_seeds_are_averaged():
    values = np.arange(SIZE)
    test = compare({"nar": [run(values)], "ar": [run(values - 5), run(values + 5)]}).iloc[0]
    assert test[["difference", "p"]].tolist() == pytest.approx([0, 1])


def test_each_direction_keeps_its_size():
    samples = Bootstrap({"a": [run([0, 0, 0, 100])]}, ["x", "x", "x", "y"])
    assert samples.interval("a", "acc") == (25, 25)


def test_each_column_has_its_own_best_released_system():
    def system(acc, loss):
        return [run([acc] * SIZE) | run([loss] * SIZE, "ppl_gru") | run([0] * SIZE, "unchanged")]

    tests = compare({"edit": system(5, 2), "A": system(9, 3), "B": system(1, 1)}, released=["A", "B"])
    assert tests[["column", "rival"]].to_numpy().tolist() == [["acc", "A"], ["ppl_gru", "B"]]


def test_the_seeds_alone_give_students_t_test():
    ours, theirs = np.array([52.0, 57.0, 55.5]), np.array([50.0, 53.0, 54.0])
    seeds = {"nar": theirs, "ar": ours, "released": [50.0]}
    tests = compare({name: [run([each] * SIZE) for each in own] for name, own in seeds.items()}, ["released"])
    p = tests[tests["system"] == "ar"].set_index("against")["p_seeds"]
    assert p["baseline"] == pytest.approx(stats.ttest_rel(ours, theirs).pvalue, abs=0.015)
    assert p["released"] == pytest.approx(stats.ttest_1samp(ours, 50).pvalue, abs=0.015)


def test_the_luck_of_three_seeds_is_seldom_taken_for_a_difference():
    """Every system is as good as every other. A seed moves the score by 2, and the sentences by 0.5."""
    generator, size, pairs = np.random.default_rng(0), 50, 200

    def system():
        return [run(generator.normal(generator.normal(50, 2), 3.5, size)) for _ in range(3)]

    samples = Bootstrap({f"{side}{n}": system() for n in range(pairs) for side in "ab"}, ["x"] * size)
    tests = pd.concat(paired_tests(samples, [f"a{n}"], [f"b{n}"]) for n in range(pairs))
    with_seeds, without = (tests[["p_seeds", "p"]] < 0.1).mean()
    assert 0.04 < with_seeds < 0.14 < 0.5 < without
