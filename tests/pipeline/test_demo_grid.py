"""The whole demo grid, built once with the real snakemake and dvc."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import restyle
from restyle.api.model import Model, open_rewriter
from restyle.core.storage import read_stored_lines, write_lines
from restyle.data.corpus import Benchmark, Example, rewrite_examples
from restyle.methods.edit.teacher import Teacher
from restyle.metrics.judges import Judges
from restyle.metrics.metric import COLUMNS, QUALITY, SystemOutputs, measure, scores_of
from restyle.text.tokens import Tokenizer
from support import DEMO, commit, copy_project, edit, run, stages_run

pytestmark = pytest.mark.grid
VARIANTS = DEMO["grid"]["corpora"]["demo"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = copy_project(tmp_path_factory.mktemp("grid") / "project")
    run("snakemake", "--cores", "2", cwd=project)
    return project


@pytest.fixture(scope="module")
def table(built):
    return pd.read_csv(built / "reports/demo/results.csv").set_index("system")


@pytest.fixture(scope="module")
def judges(built):
    return Judges(built / "data/demo/demo/judges")


def test_the_table_has_every_system_and_column(table):
    assert list(table.index) == [*VARIANTS, "copy", "append", "delete", "human"]
    assert table[list(COLUMNS)].notna().all(axis=None)
    assert table["training_text"].str.contains("synthetic").all()
    assert table.loc["copy", ["self_bleu", "self_wmd", "similarity", "fluent", "unchanged"]].tolist() == [
        100,
        0,
        100,
        100,
        100,
    ]


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_learns_to_transfer(table, variant):
    assert table.loc[variant, "acc"] > 70 > 10 > table.loc["copy", "acc"]
    assert table.loc[variant, "self_bleu"] > 35


def test_the_table_counts_decoding_passes(table):
    passes = table["passes"]
    assert passes[["nar", "nar-kd-cl", "edit", "nar-id", "nar-kd-cl-id"]].tolist() == [1, 1, 1, 4, 4]
    assert passes["ar"] > 5
    assert passes[["edit-search", "copy"]].isna().all()


def test_other_values_of_k_and_b_decode_again_and_train_nothing(built, tmp_path):
    project = shutil.copytree(built, tmp_path / "project")
    edit(project / "params.yaml", "iterations: null", "iterations: 2")
    log = run("dvc", "repro", "transfer@demo-demo-nar-id-s1", cwd=project).stdout
    assert re.findall(r"Running stage '(.+)':", log) == ["fingerprint", "transfer@demo-demo-nar-id-s1"]
    assert json.loads((project / "data/demo/demo/outputs/nar-id-s1.json").read_text()) == {"passes": 2}


def test_the_judges_prefer_real_rewrites_to_tricks(table):
    for column in ("acc", "acc_fasttext", "acc_outside"):
        assert table.loc["human", column] > 85 > 15 > table.loc["copy", column]
    for column in ("ppl_gru", "ppl_ngram"):
        assert table.loc["human", column] < table.loc["append", column]
    for column in ("joint", "overall"):
        assert table.loc["human", column] > table.loc[["copy", "append", "delete"], column].max()


def test_afterwards_neither_tool_runs_anything(built):
    assert "Running stage" not in run("dvc", "repro", cwd=built).stdout
    plan = run("snakemake", "--cores", "2", cwd=built)
    assert "Nothing to be done" in plan.stdout + plan.stderr
    assert not list((built / "data/_checkpoints").glob("*"))


def stale_after(project):
    """The stages that DVC itself finds out of date, once the fingerprints are made again."""
    assert stages_run(run("dvc", "repro", "fingerprint", cwd=project)) == {"fingerprint"}
    return set(json.loads(run("dvc", "status", "--json", cwd=project).stdout))


def test_a_change_reruns_only_what_it_can_affect(built, tmp_path):
    project = shutil.copytree(built, tmp_path / "project")
    for file in [*(project / "src").rglob("*.py"), *(project / "stages").glob("*.py")]:
        file.write_text(f"{file.read_text()}# A comment.\n")
    edit(project / "src/restyle/cli/project.py", "Profile {", "The profile {")
    assert json.loads(run("dvc", "status", "--json", cwd=project).stdout).keys() == {"fingerprint"}
    assert stale_after(project) == set()

    def trainings(*variants):
        return {f"train{'_kd' * ('kd' in name)}@demo-demo-{name}-s1" for name in variants}

    reports = {"report_corpus@demo-demo", "tabulate@demo", "report@demo"}
    edit(project / "src/restyle/report/score_tables.py", "Every score on", "All scores on")
    assert set() < stale_after(project) <= reports
    edit(project / "params.yaml", "remask: 0.5", "remask: 0.4")
    assert stale_after(project) - reports == trainings(*(name for name in VARIANTS if name.endswith("-id")))
    edit(project / "src/restyle/methods/nar/losses.py", ".relu()", ".abs()")
    assert stale_after(project) - reports == trainings("ar", *(name for name in VARIANTS if name.startswith("nar")))


def test_dvc_shows_a_row_of_scores_for_each_variant_and_the_models_in_one_plot(built, table):
    metrics = json.loads(run("dvc", "metrics", "show", "--json", cwd=built).stdout)[""]["data"]
    assert {name: own["data"] for name, own in metrics.items()} == {
        f"metrics/demo/{variant}": table.loc[variant, ["overall", "acc", "bleu"]].to_dict() for variant in VARIANTS
    }
    plots = json.loads(run("dvc", "plots", "show", "--json", cwd=built).stdout)["data"]
    models = {
        Path(name).stem: {row["model"] for row in own[0]["content"]["data"]["values"]} for name, own in plots.items()
    }
    assert models.keys() == {"loss", "dev-score", "trade-off"}
    assert models["loss"] == models["dev-score"] >= {"ar-s1", "nar-kd-s1", "latent-s1", "autoencoder-latent-s1"}
    assert models["trade-off"] >= {"ar", "copy", "edit-s1", "latent-c-s-s1"}


def test_restyle_score_agrees_with_the_table(built, table, tmp_path):
    examples = Benchmark.load(built / "data/demo/demo/test").examples
    outputs = read_stored_lines(built / "data/demo/demo/outputs/nar-s1.txt")
    halves = []
    for style in ("positive", "negative"):
        rows = [(output, e.source, *e.references) for output, e in zip(outputs, examples, strict=True) if e.to == style]
        for name, lines in zip(("out", "source", "ref0", "ref1"), zip(*rows, strict=True), strict=True):
            write_lines(tmp_path / name, lines)
        options = ["--source", "source", "--reference", "ref0", "--reference", "ref1", "--to", style, "--json"]
        result = run("restyle", "score", "out", *options, "--judges", built / "data/demo/demo/judges", cwd=tmp_path)
        halves.append(json.loads(result.stdout))
    for column in (
        "acc",
        "acc_fasttext",
        "acc_outside",
        "bleu",
        "self_wmd",
        "human_wmd",
        "similarity",
        "fluent",
        "joint",
        *QUALITY,
    ):
        assert (halves[0][column] + halves[1][column]) / 2 == pytest.approx(table.loc["nar", column], abs=0.011)


@pytest.mark.parametrize("variant", ["ar", "nar", "latent", "edit-search", "edit"])
def test_the_table_scores_what_the_model_writes_with_no_guard(built, variant):
    folder = built / "data/demo/demo"
    outputs = rewrite_examples(
        Benchmark.load(folder / "test").examples,
        Model(open_rewriter(folder / f"models/{variant}-s1"), guarded=False).transfer,
    )
    assert list(map(Tokenizer().normalize, outputs)) == read_stored_lines(folder / f"outputs/{variant}-s1.txt")


def test_judges_of_the_demo_warn_of_real_text(built):
    real = ["Our flight from Lisbon landed several hours behind schedule."]
    scores = restyle.score(real, real, "positive", judges=built / "data/demo/demo/judges", quality=False)
    assert "have never seen" in scores.warnings[-1]


def test_an_empty_output_is_scored_as_a_failure(judges):
    example = Example("the waiter was rude .", "negative", "positive", ["the waiter was polite ."])
    alone, with_empty = (
        scores_of(measure(judges.metrics(), SystemOutputs(outputs, [example] * len(outputs))))
        for outputs in (example.references, [*example.references, ""])
    )
    for column in ("acc", "acc_fasttext", "acc_outside", "similarity", "fluent", "joint"):
        assert with_empty[column] == pytest.approx(alone[column] / 2) != 0
    assert with_empty["ppl_gru"] > alone["ppl_gru"]
    assert with_empty["self_wmd"] > alone["self_wmd"]


def test_the_edit_model_is_swept_and_probed(built, table):
    sweep = pd.read_csv(built / "data/demo/demo/sweeps/edit-s1.csv").set_index("strength")
    probe = json.loads((built / "data/demo/demo/probes/edit-s1.json").read_text())
    assert sweep.loc[0, "unchanged"] == 100
    assert sweep["unchanged"].is_monotonic_decreasing
    assert sweep.loc[probe["strength"], "acc"] == table.loc["edit", "acc"]
    assert probe["own_style_unchanged"] >= 90
    assert probe["typed"]["facts"]["passed"] > 90


def test_the_latent_figures_agree_with_the_table(built, table):
    variants = [variant for variant in VARIANTS if variant.startswith("latent")]
    folder, columns = built / "data/demo/demo", ["acc", "acc_fasttext", "bleu", "self_bleu", "human_bleu"]
    defaults = pd.read_csv(folder / "figures/self-bleu.csv").query("default")
    assert defaults[columns].to_numpy() == pytest.approx(table.loc[variants, columns].to_numpy(), abs=0.011)
    cases = pd.read_csv(folder / "figures/robustness.csv")[["keep", "attack", "text_only", "both"]]
    assert (cases.sum(axis=1) == len(Benchmark.load(folder / "test").examples)).all()
    assert json.loads((folder / "retrieval.json").read_text())["kept"] > 50


def test_one_experiment_distils_the_search_teacher_instead(built, tmp_path):
    project = shutil.copytree(built, tmp_path / "project")
    commit(project)
    log = run("dvc", "exp", "run", "-S", "distill.teacher=edit-search", "distill@demo-demo-s1", cwd=project).stdout
    assert re.findall(r"Running stage '(.+)':", log) == ["fingerprint", "distill@demo-demo-s1"]
    folder = project / "data/demo/demo"
    sources = read_stored_lines(folder / "text/train/negative.txt")[:50]
    expected = map(Tokenizer().normalize, Teacher(folder / "models/edit-search-s1").transfer(sources, "positive"))
    assert read_stored_lines(folder / "distilled/s1/negative/positive.txt")[:50] == list(expected)
    assert "train_kd@demo-demo-nar-kd-s1" in run("dvc", "status", cwd=project).stdout
