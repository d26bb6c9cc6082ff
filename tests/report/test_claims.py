from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from restyle.metrics.metric import BETTER, mean_rows
from restyle.metrics.significance import Bootstrap
from restyle.report.claim_tables import along, fan_claims, fan_tests, ma_li_claims
from restyle.report.comparisons import FAN, MA_LI, paired_tests
from support import PARAMS

SWITCHES = {"distillation": "distillation", "contrastive learning": "contrastive", "iterative decoding": "iterative"}


def claims(scores):
    samples = Bootstrap(
        {name: [{"acc": mean_rows([each] * 9)} for each in own] for name, own in scores.items()}, ["x"] * 9
    )
    return paired_tests(samples, list(scores), []).query("against == 'claim'").set_index("system")


def test_every_comparison_is_of_variants_that_exist_and_differ_in_its_switch():
    variants = PARAMS["variants"]
    assert {name for pairs in (MA_LI | FAN).values() for pair in pairs for name in pair} <= variants.keys()
    for name in SWITCHES:
        assert len(set(MA_LI[name])) == 4
        for pair in MA_LI[name]:
            ours, theirs = (variants[each] for each in pair)
            assert [key for key in SWITCHES.values() if ours.get(key) != theirs.get(key)] == [SWITCHES[name]]
            assert ours[SWITCHES[name]]


def test_a_switch_is_tested_by_its_mean_gain_in_each_seed():
    generator = np.random.default_rng(0)
    pairs = MA_LI["distillation"]
    scores = {name: generator.normal(50 + 2 * ("kd" in name), 2, 3) for pair in pairs for name in pair}
    gains = np.mean([scores[ours] - scores[theirs] for ours, theirs in pairs], axis=0)
    test = claims(scores).loc["distillation"]
    assert test["difference"] == pytest.approx(gains.mean(), abs=1e-4)
    assert test["p_seeds"] == pytest.approx(stats.ttest_1samp(gains, 0).pvalue, abs=0.02)
    assert "distillation" not in claims(scores | {"nar": scores["nar"][:1]}).index


def test_the_table_marks_a_claim_by_the_test_over_seeds(findings):
    [row] = ma_li_claims(findings).rows
    accuracy, scores = row.cells[1], findings.measured()["acc"]
    assert accuracy.value == pytest.approx(scores["nar-kd"] - scores["ar"], abs=1e-4)
    sure, unsure = (replace(findings, tests=findings.tests.assign(p=0.0, p_seeds=p)) for p in (0.01, 0.5))
    assert [ma_li_claims(each).rows[0].cells[1].mark for each in (sure, unsure)] == ["▽", ""]


def test_fans_switches_are_tested_over_the_seeds_too(findings):
    luck = {"latent": [0, 0, 0], "latent-c": [-9, 1, -1], "latent-s": [2, 2.1, 1.9], "latent-c-s": [-7, 3, 1]}
    scores = {name: [{"acc": mean_rows([50 + gain] * 9)} for gain in own] for name, own in luck.items()}
    tests = paired_tests(Bootstrap(scores, ["x"] * 9), list(scores), [])
    tests = pd.concat(tests.assign(column=column) for column in ["acc", *findings.filled(*BETTER.keys() - {"acc"})])
    shown = {row.label: str(row.cells[1]) for row in fan_tests(replace(findings, tests=tests)).rows}
    assert (tests["p"] < 0.01).all()
    assert shown == {"C": "−3.0", "S": "+2.0†", "C and S": "−1.0"}


def test_a_curve_is_read_where_it_first_reaches_a_level_and_never_extended():
    curve = pd.DataFrame({"system": "a", "seed": 1, "x": [10, 60, 80, 65, 85], "y": [100, 50, 30, 25, 10]})
    found = along(curve, "x", "y", (5, 10, 70, 90)).loc["a", 1]
    assert found.tolist() == pytest.approx([np.nan, 100, 40, np.nan], nan_ok=True)


def test_a_gain_at_equal_accuracy_is_paired_by_seed(findings):
    names = {"latent": 0, "latent-c": -4, "latent-s": 2, "latent-c-s": -2}
    rows = pd.DataFrame(
        (name, seed, accuracy, 100 - accuracy + 10 * seed + gain)
        for name, gain in names.items()
        for seed in (1, 2)
        for accuracy in (0, 85)
    ).set_axis(["system", "seed", "acc_fasttext", "self_bleu"], axis=1)
    about = findings.about.model_copy(update={"variants": dict.fromkeys(names, findings.about.variants["latent"])})
    attacks = rows.set_axis(["system", "seed", "text_change", "suc"], axis=1)
    table = fan_claims(replace(findings, about=about, sweeps=rows, robustness=attacks))
    shown = {row.label: [cell and str(cell) for cell in row.cells[:3]] for row in table.rows}
    assert shown["latent"] == ["45.0 ± 7.1", "35.0 ± 7.1", None]
    assert [shown[f"gain from {name}"][0] for name in "CS"] == ["−4.0 ± 0.0", "+2.0 ± 0.0"]
