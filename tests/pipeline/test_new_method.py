"""The example method of docs/architecture.md, added as that page says, and then made a teacher."""

import json
import re

import pandas as pd
import pytest

from restyle.data.corpus import load_pairs
from support import ROOT, copy_project, edit, make_brief, run, stages_run
from toy import MANNERS, TINY, german_rows, write_csv

pytestmark = [pytest.mark.grid, pytest.mark.usefixtures("preloaded")]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    small = {"demo": {"data": {"sentences": 300, "held_out": 10}, "outside": None}}
    project = make_brief(copy_project(tmp_path_factory.mktemp("swap") / "project"), {"demo": []}, corpora=small)
    code, line = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)
    (project / "src/restyle/methods/swap.py").write_text(code)
    edit(project / "src/restyle/methods/__init__.py", "METHODS = {\n", f"METHODS = {{\n{line}")
    edit(project / "params.yaml", "demo: []", "demo: [swap]")
    command(project, "sync")
    run("dvc", "repro", cwd=project)
    return project


def command(project, *arguments):
    return run("python", "-m", "restyle", *arguments, cwd=project, PYTHONPATH=str(project / "src"))


def test_it_is_in_the_table_and_the_report(project):
    table = pd.read_csv(project / "reports/demo/results.csv").set_index("system")
    assert table.loc["swap", "origin"] == "trained"
    assert table.loc["swap", "bleu"] > 0
    assert table.loc["swap", "unchanged"] < 50
    assert "swap" in (project / "reports/demo/report.html").read_text()
    assert "swap" in (project / "reports/demo/corpora/demo/figures/tradeoff.svg").read_text()
    assert [file.name for file in (project / "data/demo/demo/models/swap-s1").iterdir()] == ["model.json"]


def test_restyle_train_and_bench_run_it(project, tmp_path):
    (tmp_path / "tiny.yaml").write_text(json.dumps(TINY))
    options = ["--out", tmp_path / "model", "--variant", "swap", "--params", tmp_path / "tiny.yaml"]
    command(project, "train", write_csv(tmp_path / "texts.csv", german_rows()), *options)
    output = command(project, "transfer", "Er singt leise heim.", "--model", tmp_path / "model", "--to", "loud").stdout
    assert output in [f"Er singt {word} heim.\n" for word in MANNERS["loud"]]
    command(
        project, "bench", "--seconds", "1", "--threads", "1", "--device", "cpu", "--output", tmp_path / "speed.json"
    )
    assert [row["system"] for row in json.loads((tmp_path / "speed.json").read_text())["systems"]] == ["swap"]


def test_it_teaches_and_a_change_to_its_code_reruns_only_what_it_made(project):
    write_csv(project / "pairs.csv", [("The tea was awful.", "The tea was great.")], ("source", "target"))
    students = {"pupil": "swap", "reader": "pairs.csv"}
    for name, teacher in students.items():
        line = f"  {name}: {{method: nar, distillation: true, teacher: {teacher}}}\n"
        edit(project / "params.yaml", "\nvariants:\n", f"\nvariants:\n{line}")
    command(project, "sync", *(f"--variant={name}" for name in ("swap", *students)))
    targets = ["transfer@demo-demo-swap-s1", *(f"train_kd@demo-demo-{name}-s1" for name in students)]
    assert "read_pairs@demo-demo-reader" in stages_run(run("dvc", "repro", *targets, cwd=project))
    taught = load_pairs(project / "data/demo/demo/taught/swap-s1.jsonl")
    assert sum(pair.source != pair.target for pair in taught) > len(taught) / 2 > 200

    # Only the code that rewrites changes, so the model is not trained again.
    edit(project / "src/restyle/methods/swap.py", "model.marks[to][0]", "model.marks[to][1]")
    stages = ["fingerprint", "teach@demo-demo-swap-s1", *targets[:2]]
    assert stages_run(run("dvc", "repro", *targets, cwd=project)) == set(stages)
