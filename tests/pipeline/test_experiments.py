"""What a group can rely on, tried on two demo variants with the real dvc and snakemake."""

import json
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

from restyle.core.params import read_yaml
from restyle.pipeline.profiles import sync
from support import ROOT, commit, copy_project, edit, make_brief, run, stages_run

pytestmark = [pytest.mark.grid, pytest.mark.usefixtures("preloaded")]
TABLE = "reports/demo/results.csv"
TRAIN, TRANSFER = "train@demo-demo-ar-s1", "transfer@demo-demo-ar-s1"
GPUS = ["GPU-made-up-0", "GPU-made-up-1"]
SNAKEMAKE = ("snakemake", "--cores", "2")
OWN_PROCESSES = {"RESTYLE_PRELOADED": ""}


def new_project(folder):
    """`ar` writes checkpoints after steps 25, 50 and 60."""
    changes = {
        "runtime": {"checkpoint_seconds": 0},
        "nar": {"network": {"width": 32, "hidden": 32, "layers": 1}, "selection": {"sentences": 10}},
        "variants": {"ar": {"reconstruction_steps": 45, "train": {"steps": 60, "learning_rate": 0.03}}},
        "corpora": {"demo": {"data": {"sentences": 200, "held_out": 10}, "outside": None}},
    }
    return make_brief(copy_project(folder), {"demo": ["ar", "nar"]}, **changes)


def change_ar(project):
    edit(project / "params.yaml", "learning_rate: 0.03", "learning_rate: 0.02")


def outputs(project):
    """The hash of every output but the report's page, which holds the date."""
    stages = read_yaml(project / "dvc.lock")["stages"].values()
    hashes = {out["path"]: out["md5"] for stage in stages for out in stage["outs"]}
    return {path: md5 for path, md5 in hashes.items() if not path.endswith("report.html")}


def without_scoring(stages):
    return {
        stage
        for stage in stages
        if not stage.startswith(("fingerprint", "evaluate@", "tabulate@", "report_corpus@", "report@"))
    }


@pytest.fixture(scope="module", autouse=True)
def _on_the_cpu():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        yield


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """A project that Snakemake built, one variant first, and the stages of that first run."""
    project, devices = new_project(tmp_path_factory.mktemp("two") / "project"), ",".join(GPUS)
    first = run(*SNAKEMAKE, "--config", "variant=nar", cwd=project, CUDA_VISIBLE_DEVICES=devices)
    run(*SNAKEMAKE, cwd=project, CUDA_VISIBLE_DEVICES=devices)
    commit(project)
    return project, stages_run(first)


@pytest.fixture
def built(builds):
    return builds[0]


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "project")


def test_one_variant_is_built_with_only_what_it_needs(builds):
    shared = {f"{name}@demo-demo" for name in ("fetch", "preprocess", "guide", "selector")}
    assert builds[1] == shared | {"train@demo-demo-nar-s1", "transfer@demo-demo-nar-s1"}


def test_each_stage_has_a_log_and_those_that_can_use_a_gpu_are_given_one(built):
    logs = {log.stem: log.read_text() for log in (built / "data/_logs").iterdir()}
    assert logs.keys() == read_yaml(built / "dvc.lock")["stages"].keys() - {"fingerprint"}
    for stage in (TRAIN, TRANSFER, "guide@demo-demo"):
        assert logs[stage].splitlines()[0] in [f"Given GPU {gpu}" for gpu in GPUS]
        assert "Computing on the CPU. " in logs[stage]
    assert "Given GPU" not in logs["preprocess@demo-demo"]


def test_two_clean_runs_give_the_same_table_and_after_either_tool_the_other_runs_nothing(built, tmp_path):
    second = new_project(tmp_path / "second")
    assert TRAIN in stages_run(run("dvc", "repro", cwd=second, **OWN_PROCESSES))
    assert (second / TABLE).read_bytes() == (built / TABLE).read_bytes()
    assert outputs(second) == outputs(built)
    plan = run(*SNAKEMAKE, cwd=second)
    assert "Nothing to be done" in plan.stdout + plan.stderr
    assert not stages_run(run("dvc", "repro", cwd=built))


def test_a_variants_parameter_reruns_only_that_variant_and_the_table(built, copy):
    change_ar(copy)
    ran = stages_run(run(*SNAKEMAKE, cwd=copy))
    assert without_scoring(ran) == {TRAIN, TRANSFER}
    assert {stage for stage in ran if stage.startswith("evaluate")} == {"evaluate@demo-demo-ar-s1"}
    assert (copy / TABLE).read_text() != (built / TABLE).read_text()


def test_a_change_to_a_metric_or_the_report_trains_no_transfer_model(copy):
    edit(copy / "params.yaml", "order: 5", "order: 3")
    edit(copy / "src/restyle/metrics/metric.py", "float(value), 6)", "float(value), 5)")
    edit(copy / "src/restyle/report/results.py", "Training text: ", "Text: ")
    plan = run("snakemake", "--dry-run", "--printshellcmds", cwd=copy)  # Every stale stage, and all that follow one.
    planned = set(re.findall(r"--single-item '?(\w+)", plan.stdout + plan.stderr))
    assert {"judge_ngram", "evaluate", "tabulate"} <= planned
    assert not planned & {"train", "transfer", "guide", "selector"}


def test_a_fresh_clone_pulls_the_table_and_trains_nothing(copy, tmp_path):
    run("dvc", "remote", "add", "--default", "group", tmp_path / "remote", cwd=copy)
    commit(copy)
    run("dvc", "push", cwd=copy)
    run("git", "clone", copy, clone := tmp_path / "clone")
    assert not (clone / TABLE).exists()
    run("dvc", "pull", "--allow-missing", cwd=clone)
    assert (clone / TABLE).read_bytes() == (copy / TABLE).read_bytes()
    assert not (clone / "data/demo/demo/text").exists()
    ran = {stage.partition("@")[0] for stage in stages_run(run("dvc", "repro", cwd=clone))}
    assert "preprocess" in ran
    assert not ran & {"train", "guide", "selector", "judge_textcnn", "judge_gru"}
    assert (clone / TABLE).read_bytes() == (copy / TABLE).read_bytes()


def test_a_killed_run_ends_as_an_unbroken_one_and_other_parameters_never_resume_it(built, copy):
    def killed(*command, at, during):
        killer = Path(__file__).with_name("killer")
        variables = {"PYTHONPATH": str(killer), "KILL_AT": str(at), "KILL_WHILE": during, **OWN_PROCESSES}
        result = run("python", killer / "reaper.py", *command, cwd=copy, status=128 + signal.SIGKILL, **variables)
        return result.stdout + result.stderr

    lock = read_yaml(copy / "dvc.lock")  # Make DVC forget that it ever trained `ar`.
    del lock["stages"][TRAIN]
    YAML().dump(lock, copy / "dvc.lock")
    shutil.rmtree(copy / ".dvc/cache/runs")
    checkpoints, one_stage = copy / "data/_checkpoints", ("dvc", "repro", TRAIN)
    killed(*SNAKEMAKE, at=2, during="training")
    assert "resuming after step 25" in killed(*one_stage, at=1, during="writing")
    assert len(list(checkpoints.glob("*.pt"))) == len(list(checkpoints.glob(".*.partial"))) == 1

    original = (copy / "params.yaml").read_text()
    change_ar(copy)
    assert "resuming" not in killed(*one_stage, at=1, during="training")
    (copy / "params.yaml").write_text(original)

    run("snakemake", "--unlock", cwd=copy)
    assert "resuming after step 25" in run(*SNAKEMAKE, cwd=copy).stdout
    assert outputs(copy) == outputs(built)
    assert (copy / TABLE).read_bytes() == (built / TABLE).read_bytes()
    assert not list(checkpoints.iterdir())


def test_a_full_disk_is_named_and_spoils_no_earlier_output(built, copy, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    alone, mount = ("unshare", "--map-root-user", "--mount", "sh", "-c"), f"mount -t tmpfs -o size=64m tmpfs {disk}"
    if not shutil.which("unshare") or subprocess.run([*alone, mount], capture_output=True).returncode:
        pytest.skip("needs to mount a small tmpfs")
    change_ar(copy)
    fill = "cat /dev/zero >filler 2>/dev/null; truncate -s -32K filler"
    script = f"{mount} && cp -a . {disk} && cd {disk} && {{ {fill}; dvc repro; echo $?; rm filler; cp -a . ../after; }}"
    result, after = run(*alone, script, cwd=copy, **OWN_PROCESSES), tmp_path / "after"
    assert re.search(r"error: .*Cannot write data/\S+: No space left on device", result.stderr)
    assert "Traceback" not in result.stderr
    assert result.stdout.split()[-1] != "0"
    assert not list(after.rglob("*.partial"))

    assert (after / TABLE).read_bytes() == (built / TABLE).read_bytes()
    run("git", "checkout", "params.yaml", cwd=after)
    assert stages_run(run("dvc", "repro", cwd=after)) <= {"fingerprint"}
    assert outputs(after) == outputs(built)


def test_a_queued_experiment_has_its_own_code_and_parameters_and_can_be_compared(copy, tmp_path):
    code, witness = copy / "src/restyle/report/__init__.py", tmp_path / "witness"
    code.write_text(f"open({str(witness)!r}, 'w').write(__file__)\n")
    run("dvc", "exp", "run", "--queue", "--name", "longer", "-S", "+variants.nar.train.steps=9", cwd=copy)
    code.write_text("raise SystemExit('the code of the workspace')\n")
    edit(copy / "params.yaml", "order: 5", "order: 50")  # No stage would start with this.
    # On the path, as an editable install would put it.
    run("dvc", "exp", "run", "--run-all", cwd=copy, PYTHONPATH=str(copy / "src"))
    assert ".dvc/tmp/exps" in witness.read_text()
    run("git", "checkout", ".", cwd=copy)

    curve = "reports/demo/plots/demo/loss.csv"
    plots = json.loads(run("dvc", "plots", "diff", "HEAD", "longer", "--targets", curve, "--json", cwd=copy).stdout)
    points = plots["data"][curve][0]["content"]["data"]["values"]
    assert {point["rev"]: int(point["step"]) for point in points if point["model"] == "nar-s1"} == {
        "HEAD": 4,
        "longer": 9,
    }
    changes = json.loads(run("dvc", "metrics", "diff", "HEAD", "longer", "--json", cwd=copy).stdout)
    assert list(changes) == ["metrics/demo/nar"]

    plain = run("dvc", "exp", "show", "--only-changed", cwd=copy).stdout
    assert "variants.nar.train.steps" in plain
    assert "metrics/demo/nar:bleu" in plain
    command = re.search(r"^restyle experiments nar\b", (ROOT / "docs/experiments.md").read_text(), re.M)[0].split()
    header, _, *rows = run(*command, "--md", cwd=copy).stdout.strip().splitlines()
    columns = ["Experiment", "State", "metrics/demo/nar:acc", "metrics/demo/nar:bleu", "variants.nar.train.steps"]
    assert re.findall(r"[\w./:]+", header) == columns
    assert len(header) <= 140
    assert [row.split("|")[-2].strip() for row in rows if "longer" in row] == ["9"]


def test_seeds_change_through_sync_and_not_through_set_param(copy):
    refused = run("dvc", "exp", "run", "-S", "grid.seeds=[1,2]", cwd=copy, status=255)
    assert "restyle sync --seed" in refused.stderr
    sync(copy, seeds=[1, 2], variants=["nar"])
    ran = stages_run(run("dvc", "exp", "run", cwd=copy))
    assert without_scoring(ran) == {"train@demo-demo-nar-s2", "transfer@demo-demo-nar-s2"}
    models = outputs(copy)
    assert models["data/demo/demo/models/nar-s1"] != models["data/demo/demo/models/nar-s2"]
    assert pd.read_csv(copy / TABLE, index_col="system").loc["nar", "seeds"] == 2
