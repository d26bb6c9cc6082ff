import ast
import json
import re
from contextlib import chdir

import pytest

from restyle.core.errors import RestyleError
from restyle.core.params import read_yaml
from restyle.pipeline.graph import all_steps, check_project
from restyle.pipeline.profiles import sync
from support import ROOT, edit, run, stages_run, write_gyafc

STAGES = {name: stage.get("do", stage) for name, stage in read_yaml(ROOT / "dvc.yaml")["stages"].items()}
LAYERS = ["core", "text", "data", "nn", "metrics", "methods", "api", "pipeline", "training", "report", "bench", "cli"]


def imports_of(file):
    """The project's modules that a file imports, wherever in it the import stands."""
    nodes = [node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.ImportFrom)]
    modules = {name for node in nodes for name in (node.module, *(f"{node.module}.{each.name}" for each in node.names))}
    return [path for name in modules if (path := ROOT / "src" / f"{name.replace('.', '/')}.py").is_file()]


IMPORTS = {file: imports_of(file) for file in (ROOT / "src/restyle").rglob("*.py")}


def layer_of(file):
    return (ROOT / file).relative_to(ROOT / "src/restyle").with_suffix("").parts


def test_the_committed_graph_is_in_step_with_the_code():
    with chdir(ROOT):
        assert check_project().jobs


def test_a_users_own_step_gets_a_fingerprint_and_sync_must_see_it_first(project):
    (project / "stages/mine.py").write_text("def count(stage):\n    open('count.txt', 'w').write('one')\n")
    run("dvc", "repro", "fingerprint", cwd=project)
    with (project / "dvc.yaml").open("a") as stream:
        stream.write("\n  mine:\n    cmd: sh stages/run.sh mine:count\n    outs: [count.txt]\n")
    with chdir(project), pytest.raises(RestyleError, match=r"dvc\.yaml no longer matches"):
        check_project()
    sync(project)
    assert stages_run(run("dvc", "repro", "mine", cwd=project)) == {"fingerprint", "mine"}


def test_sync_keeps_a_users_own_stage_and_changes_nothing_that_is_in_step(project):
    with (project / "dvc.yaml").open("a") as stream:
        stream.write("\n  mine:  # My own.\n    cmd: echo hello\n    deps: [src/restyle/cli]\n")
    before = (project / "dvc.yaml").read_text()
    sync(project, "cpu")
    assert (project / "dvc.yaml").read_text() == before
    edit(project / "dvc.yaml", ", data/_fingerprints/code/train.json", "")
    sync(project)
    assert (project / "dvc.yaml").read_text() == before


def test_every_stage_that_trains_a_network_tracks_how_it_runs():
    for name in ("judge_textcnn", "judge_gru", *(step.name for step in all_steps() if step.loop)):
        assert {"runtime.device", "runtime.deterministic", "runtime.cuda_graphs"} <= set(STAGES[name]["params"]), name


def test_imports_point_one_way():
    rank = [*LAYERS, "__init__", "__main__"].index
    for file, imports in IMPORTS.items():
        for ours, theirs in ((layer_of(file), layer_of(imported)) for imported in imports):
            assert rank(theirs[0]) <= rank(ours[0]), f"{ours} imports {theirs}"
            if ours[0] in ("methods", "training"):
                assert theirs[:2] != ("metrics", "quality"), f"{ours} imports {theirs}"
            if ours[0] == "methods":
                own = {ours[1], "adapter"} if ours[1] == "seq2seq" else {ours[1]}  # That folder holds its network.
                assert theirs[0] != "methods" or len(theirs) == 2 or theirs[1] in own, f"{ours} imports {theirs}"
                assert theirs[0] != "metrics" or ours[-1] == "analyses", f"{ours} imports {theirs}"


def test_a_push_sends_no_output_that_holds_a_corpuss_text():
    pushed = {out for stage in STAGES.values() for out in stage.get("outs", []) if isinstance(out, str)}
    assert any("/models/" in out for out in pushed)
    holding = r"/(raw|text|test|taught|learnt|distilled|lessons|pairs|corpora|_ratings)\b|\.(txt|jsonl|arpa|html)$"
    assert not [out for out in pushed if re.search(holding, out)]
    assert not [out for out in STAGES["search"]["outs"] if isinstance(out, str)]


def test_test_text_and_judges_reach_only_transfer_and_scoring():
    for name, stage in STAGES.items():
        if not name.startswith(("preprocess", "transfer", "evaluate", "sweep", "probe", "agreement")):
            assert not [path for path in stage["deps"] if re.search(r"/(raw|test|judges)\b", path)], name


@pytest.mark.parametrize(
    ("profile", "corpora"),
    [("demo", {"demo"}), ("cpu", {"yelp-small", "amazon-small", "paradetox"}), ("paper", {"yelp", "amazon", "gyafc"})],
)
def test_both_tools_plan_the_same_graph(project, tmp_path, profile, corpora):
    def jobs():
        sync(project, profile)
        return read_yaml(project / "params.yaml")["jobs"]

    without_gyafc = jobs()
    edit(project / "params.yaml", "folder: null", f"folder: {write_gyafc(tmp_path)}")
    others = {group: {name: job for name, job in some.items() if "gyafc" not in name} for group, some in jobs().items()}
    assert json.loads(json.dumps(others).replace(" gyafc", "")) == without_gyafc

    by_dvc = stages_run(run("dvc", "repro", "--dry", "--force", cwd=project))
    plan = run("snakemake", "--dry-run", "--printshellcmds", cwd=project)
    assert set(re.findall(r"--single-item '?([^' ]+)", plan.stdout + plan.stderr)) == by_dvc - {"fingerprint"}
    assert {stage for stage in by_dvc if stage.startswith("fetch@")} == {f"fetch@{profile}-{name}" for name in corpora}
    assert f"tabulate@{profile}" in by_dvc


def test_no_job_waits_for_more_than_half_the_cores(project):
    plan = run("snakemake", "--dry-run", "--cores", "6", cwd=project)
    # Three downloads take no core. The search's lessons and the baselines' scoring would each take eight.
    assert sorted(re.findall(r"threads: (\d+)", plan.stdout + plan.stderr)) == ["0", "0", "0", "3", "3"]
