from dataclasses import replace

import pandas as pd
import pytest

from restyle.report.verdicts import fan_verdicts, ma_li_verdicts


def verdicts(table, words):
    return [row.cells for row in table.rows if words in row.label]


def with_test(findings, comparison, column, difference, p):
    """The sentences alone would call any difference significant, so only the test over seeds can give `p`."""
    test = {"system": comparison, "column": column, "against": "claim", "rival": "", "difference": difference}
    return replace(findings, tests=pd.DataFrame([test | {"p": 0.0, "p_seeds": p}]))


@pytest.mark.parametrize(
    ("words", "comparison", "column", "difference", "p", "verdict"),
    [
        ("Distillation", "distillation", "overall", 2, 0.09, "held"),
        ("Distillation", "distillation", "overall", 2, 0.11, "not held"),
        ("Distillation", "distillation", "overall", -2, 0.01, "not held"),
        ("Distillation", "distillation", "acc", 2, 0.01, "not tested"),
        ("omitted", "contrastive learning", "omitted", -2, 0.01, "held"),
        ("omitted", "contrastive learning", "omitted", 2, 0.01, "not held"),
    ],
)
def test_a_verdict_follows_the_claims_own_test(findings, words, comparison, column, difference, p, verdict):
    [(found, _)] = verdicts(ma_li_verdicts(with_test(findings, comparison, column, difference, p)), words)
    assert found == verdict


@pytest.mark.parametrize(("seeds", "over"), [(1, "the test sentences alone"), (2, "the seeds and the test sentences")])
def test_only_the_papers_own_variants_say_whether_seeds_were_tested(findings, seeds, over):
    counts = findings.scores["system"].map({"edit": 3 - seeds}).fillna(seeds)
    table = ma_li_verdicts(replace(findings, scores=findings.scores.assign(seeds=counts)))
    assert table.remarks[0].endswith(f"over {over}.")


def test_a_verdict_gives_its_figure(findings):
    table = fan_verdicts(with_test(findings, "S", "overall", 2.44, 0.02))
    assert verdicts(table, "siamese") == [["held", "S: overall +2.4, p = 0.020"]]


def test_a_claim_about_the_base_model_uses_the_test_against_it(findings):
    scores = findings.measured()["ppl_gru"]
    [(verdict, figure)] = verdicts(ma_li_verdicts(findings), "more fluent")
    assert verdict == "held"
    assert figure.startswith(f"ar against nar: ppl_gru −{scores['nar'] - scores['ar']:.1f}, p ")


def test_speed_is_decided_by_the_timings(findings):
    [(verdict, figure)] = verdicts(ma_li_verdicts(findings), "faster")
    assert (verdict, figure) == ("held", "one sentence on a CPU: nar 3.00 ms, ar 12.00 ms")
    assert verdicts(ma_li_verdicts(replace(findings, speed=None)), "faster")[0][0] == "not tested"


@pytest.mark.parametrize(("gains", "verdict"), [((5, 4.5), "held"), ((9, 1), "not held"), ((9,), "not tested")])
def test_resistance_to_attack_is_tested_over_the_seeds(findings, gains, verdict):
    names = ["latent", "latent-c", "latent-s", "latent-c-s"]
    rows = [
        (n, seed, x, 20 + gain * n.endswith("s")) for n in names for seed, gain in enumerate(gains) for x in (0, 95)
    ]
    run = replace(
        findings,
        about=findings.about.model_copy(update={"variants": dict.fromkeys(names, findings.about.variants["latent"])}),
        sweeps=pd.DataFrame(rows, columns=["system", "seed", "acc_fasttext", "self_bleu"]),
        robustness=pd.DataFrame(rows, columns=["system", "seed", "text_change", "suc"]),
    )
    assert verdicts(fan_verdicts(run), "fool")[0][0] == verdict
