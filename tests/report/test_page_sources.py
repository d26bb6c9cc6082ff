"""What the page is made from, without a browser."""

import contextlib
import importlib
import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from restyle.core.params import Params
from restyle.metrics.metric import mean_rows
from restyle.metrics.significance import Bootstrap
from restyle.report.comparisons import compare_all, verdict, verdict_between
from restyle.report.figures import figures
from restyle.report.glossary import TERMS, explain_system, explain_term
from restyle.report.provenance import run_record
from restyle.report.results import FIGURES
from restyle.report.score_tables import headline
from restyle.report.summary import summary
from support import commit, run


def test_every_column_has_a_definition():
    assert set(FIGURES) <= set(TERMS)


@pytest.mark.parametrize(("name", "steps"), [("ar-36k-steps", "36,000"), ("latent-c-s-8k-steps", "8,000")])
def test_any_point_of_a_learning_curve_is_explained_as_its_variant_with_other_steps(findings, name, steps):
    base, variant = name.rsplit("-", 2)[0], next(iter(findings.about.variants.values()))
    about = findings.about.model_copy(update={"variants": {name: variant, base: variant}})
    wanted = f"{explain_system(about, base, 'trained')} It was trained for {steps} steps"
    assert explain_system(about, name, "trained").startswith(wanted)


def test_no_person_is_credited_with_the_synthetic_corpus(findings):
    def explanations(about):
        terms = [explain_term(about, term) for term in (*FIGURES, "origin")]
        return [explain_system(about, "human", "yardstick"), *terms, headline(replace(findings, about=about)).notes()]

    assert "person" in explanations(findings.about)[0]
    demo = explanations(findings.about.model_copy(update={"source": "demo"}))
    assert "grammar" in demo[0]
    assert [text for text in demo if re.search("person|people|human ", text)] == []


@pytest.mark.parametrize(
    ("column", "figures", "grade"),
    [
        ("acc", (2, 0.048), 2),
        ("ppl_gru", (2, 0.048), -2),
        ("acc", (-2, 0.077), -1),
        ("acc", (2, 0.3), 0),
        ("acc", (0, 1), 0),
    ],
)
def test_a_verdict_follows_p_and_the_way_that_is_better(column, figures, grade):
    assert verdict(column, *figures) == grade


def test_systems_are_compared_in_the_columns_that_both_have():
    scores = 50 + np.random.default_rng(0).normal(size=200)
    same, better = mean_rows(scores), mean_rows(scores + 0.1)
    systems = {"a": [{"acc": same, "self_wmd": same, "unchanged": same}], "b": [{"acc": better, "unchanged": same}]}
    comparisons = compare_all(Bootstrap(systems, ["x"] * 200))
    assert comparisons.iloc[:, :6].to_numpy().tolist() == [["a", "b", "acc", -0.1, -0.1, -0.1]]
    assert [verdict_between(comparisons, *names) for names in (("b", "a", "acc"), ("a", "b", "self_wmd"))] == [2, None]


def test_a_score_that_is_no_number_is_not_compared():
    systems = {"a": [{"acc": mean_rows([50, 60])}], "b": [{"acc": mean_rows([None, None])}]}
    assert compare_all(Bootstrap(systems, ["x"] * 2)).empty


def test_the_summary_owns_up_to_a_released_winner_and_to_a_trivial_system_above_it(findings):
    overall = findings.scores["system"].map({"append": 90, "ChatGPT": 80, "edit": 79}).fillna(1)
    scores = findings.scores.assign(overall=overall)
    tests = [
        ("ChatGPT", "edit", "overall", 1, -2, 4, 0.5),
        ("append", "ChatGPT", "overall", 10, 7, 13, 0.001),
    ]
    comparisons = pd.DataFrame(tests, columns=["system", "rival", "column", "difference", "low", "high", "p"])
    result = summary(replace(findings, scores=scores), comparisons)[0]
    assert result.startswith("The best system is ChatGPT, released by other authors.")
    assert "It cannot be told from edit (79.0" in result
    assert "It is clearly behind append (90.0, a yardstick)." in result


def test_the_plot_of_speed_has_the_large_model_as_a_line(findings):
    svg = next(chart for chart in figures(findings) if chart.name == "speed-latency-cpu-1").draw()
    for text in ("edit", "ChatGPT", "DualRL", "human", "score only: not timed", "overall score"):
        assert f">{text}</text>" in svg
    assert "CrossAlign" not in svg


def test_the_recipe_names_a_commit_only_where_that_holds_the_project(tmp_path):
    (project := tmp_path / "project").mkdir()
    for name in ("params.yaml", "dvc.yaml"):
        (project / name).write_text("a: 1")
    assert (run_record(project).commit, run_record(project).params) == (None, "a: 1")
    run("git", "init", cwd=tmp_path)
    (tmp_path / ".gitignore").write_text("project")
    commit(tmp_path)
    assert run_record(project).commit is None
    (tmp_path / ".gitignore").write_text("")
    commit(tmp_path)
    assert (len(run_record(project).commit), run_record(project).changed) == (40, [])
    (project / "dvc.yaml").write_text("a: 2")
    assert run_record(project).changed == ["project/dvc.yaml"]


def test_a_grid_with_no_ratings_of_its_own_shows_the_published_agreement_as_such(reported, tmp_path):
    assert "not measured in this run" not in (reported / "reports/toy/report.html").read_text()
    shutil.copytree(reported / "reports/toy/corpora/paradetox", tmp_path / "reports/toy/corpora/paradetox")
    shutil.copy(reported / "params.yaml", tmp_path)
    (tmp_path / "reports/published").mkdir()
    shutil.copy(reported / "reports/toy/agreement/mir.csv", tmp_path / "reports/published/agreement-mir.csv")
    with contextlib.chdir(tmp_path):
        stage = importlib.import_module("stage").Stage(Params.load(), {"corpora": "paradetox"})
        importlib.import_module("reporting").page(stage)
    assert "not measured in this run" in (tmp_path / "reports/toy/report.html").read_text()
