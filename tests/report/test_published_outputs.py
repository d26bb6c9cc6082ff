"""Publishing a brief run on real text from two clones, with the real git, snakemake and dvc."""

import os
import shutil

import pandas as pd
import pytest

from restyle.core.params import read_yaml
from restyle.core.storage import read_json
from restyle.pipeline.profiles import sync
from restyle.report.published import md5
from support import commit, copy_project, edit, make_brief, run, stages_run

pytestmark = [
    pytest.mark.grid,
    pytest.mark.usefixtures("preloaded"),
    pytest.mark.skipif("RESTYLE_MIRROR" not in os.environ, reason="set RESTYLE_MIRROR"),
]
CORPUS = "reports/published/paradetox"


def publish(project, *options, status=0):
    commit(project)
    built = stages_run(run("snakemake", "--cores", "2", cwd=project))
    return built, run("restyle", "publish", "paradetox", *options, cwd=project, status=status)


def clone(project, folder):
    commit(project)
    run("git", "clone", project, folder)
    return folder


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    """The first has published seed 1. The second, a clone with judges of its own, has added seed 2."""
    folder, nar = tmp_path_factory.mktemp("published"), {"reconstruction_steps": 1, "train": {"steps": 4}}
    changes = {
        "corpora": {"paradetox": {"data": {"held_out": 20}, "nar": nar}},
        "nar": {"vocabulary": {"size": 300}},
        "judges": {"gru": {"vocabulary": {"size": 300}}, "vectors": {"epochs": 1}, "ngram": {"order": 2}},
    }
    edit(copy_project(folder / "first") / "params.yaml", "agreement: true", "agreement: false")
    first = make_brief(folder / "first", {"paradetox": ["nar"]}, **changes)
    (first / "README.md").write_text("<!-- published: paradetox/results -->\n<!-- /published -->\n")
    publish(first)
    second = clone(first, folder / "second")
    edit(second / "params.yaml", "seed: 103", "seed: 113")
    sync(second, seeds=[2])
    return first, second, publish(second)


def test_the_stored_outputs_are_those_that_the_stored_lock_records(projects):
    corpus = projects[1] / CORPUS
    for name in ("nar-s1", "nar-s2"):
        lock = read_yaml(corpus / "runs" / read_json(corpus / f"training/{name}.json")["run"] / "dvc.lock")
        made = {out["path"]: out["md5"] for out in lock["stages"][f"transfer@demo-paradetox-{name}"]["outs"]}
        assert md5(corpus / f"outputs/{name}.txt") == made[f"data/demo/paradetox/outputs/{name}.txt"]


def test_the_published_table_is_the_runs_own(projects):
    ours, published = (pd.read_csv(projects[0] / f"reports/{name}/results.csv") for name in ("demo", "published"))
    pd.testing.assert_frame_equal(ours, published)
    assert "| nar " in (projects[0] / "README.md").read_text()


def test_a_seed_that_is_added_elsewhere_runs_alone_and_all_are_judged_alike(projects):
    first, second, (built, published) = projects
    assert {stage for stage in built if stage.endswith(("-s1", "-s2"))} == {
        f"{name}@demo-paradetox-nar-s2" for name in ("train", "transfer", "evaluate")
    }
    assert stages_run(published) == {"fingerprint", "score@paradetox-nar-s2", "judge@paradetox", "tables"}
    assert pd.read_csv(second / "reports/published/results.csv", index_col="system").loc["nar", "seeds"] == 2
    old, new = (read_json(each / CORPUS / "data/about.json")["signatures"] for each in (first, second))
    own = read_json(second / "data/demo/_scores/paradetox/judges.json")["signatures"]
    assert new == own != old
    assert set(pd.read_csv(second / CORPUS / "data/curves.csv")["seed"]) == {1, 2}


def test_a_fresh_clone_rebuilds_the_tables_and_notices_a_changed_output(projects, tmp_path):
    fresh = clone(projects[1], tmp_path / "fresh")
    for name in ("data", "tables", "figures", "scores/nar-s1.json.gz"):
        (shutil.rmtree if (path := fresh / CORPUS / name).is_dir() else os.remove)(path)
    ran = stages_run(run("dvc", "repro", cwd=fresh / "reports/published"))
    assert ran == {"fingerprint", "score@paradetox-nar-s1", "tables"}
    assert run("git", "status", "--porcelain", cwd=fresh).stdout == ""

    edit(fresh / CORPUS / "outputs/nar-s2.txt", "\n", " better\n")
    assert "does not have the scores" in run("restyle", "render", "--check", cwd=fresh, status=1).stderr
    assert "needs the judges" in run("dvc", "repro", cwd=fresh / "reports/published", status=255).stderr


def test_seeds_that_were_trained_in_other_ways_are_never_averaged(projects, tmp_path):
    project = shutil.copytree(projects[1], tmp_path / "project")
    edit(project / "params.yaml", "style_weight: 0.1", "style_weight: 0.2")
    assert "nar-s1 differs from this run in its settings/train" in publish(project, status=1)[1].stderr
    assert run("git", "status", "--porcelain", "reports", cwd=project).stdout == ""
    assert "has outputs" in run("restyle", "publish", "paradetox", "--no-examples", cwd=project, status=1).stderr
    run("restyle", "publish", "paradetox", "--force", cwd=project)
    assert [file.name for file in (project / CORPUS / "outputs").iterdir()] == ["nar-s2.txt"]
    assert len(list((project / CORPUS / "runs").iterdir())) == 1
