from dataclasses import replace

from restyle.report.learning_curves import learning_curves
from restyle.report.results import with_spread


def as_run(findings, steps, **about):
    """Keep the variants that `steps` names, as (old name, new name): steps."""
    variants = {
        new: findings.about.variants[old].model_copy(update={"steps": count}) for (old, new), count in steps.items()
    }
    names = dict(list(steps))
    scores = findings.scores[findings.scores.system.isin(names)].replace({"system": names}).assign(acc_outside=50.0)
    return replace(findings, scores=scores, about=findings.about.model_copy(update={"variants": variants, **about}))


def cells(table):
    return [[cell.strip() for cell in line.split("|")[1:5]] for line in table.splitlines()[2:]]


def test_a_curve_has_a_variants_own_scores_in_order_of_text_and_then_of_steps(findings):
    whole = as_run(findings, {("ar", "ar"): "12,000", ("nar", "ar-4k-steps"): "4,000", ("edit", "ar-8k"): "12,000"})
    less = as_run(findings, {("nar-id", "ar"): "12,000"}, sizes={"a": {"train": 2, "test": 120}})
    half_test = as_run(findings, {("nar", "ar"): "12,000"}, sizes={"a": {"train": 4, "test": 60}})
    overall = {name: with_spread(row.overall, row.overall_sd, 1) for name, row in findings.measured().iterrows()}
    curves = learning_curves([whole, less, half_test])
    assert list(curves) == ["toy-yelp-small-ar"]
    assert cells(curves["toy-yelp-small-ar"]) == [
        ["2", "12,000", "2", overall["nar-id"]],
        ["8", "4,000", "2", overall["nar"]],
        ["8", "12,000", "2", overall["ar"]],
    ]


def test_other_profiles_and_sources_are_no_points_of_a_curve(findings):
    steps = {("ar", "ar"): "12,000"}
    others = [as_run(findings, steps, profile="other"), as_run(findings, steps, source="amazon")]
    assert learning_curves([as_run(findings, steps), *others]) == {}
