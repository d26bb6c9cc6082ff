"""restyle experiments, on a project of one stage. tests/pipeline/test_experiments.py runs it on the real graph."""

import re
import shutil

import pytest
import typer

from restyle.cli.project import experiments
from restyle.core.errors import RestyleError
from restyle.core.storage import write_json
from support import ROOT, commit, edit, run

GRAPH = "stages: {one: {cmd: 'true', deps: [text], params: [params.yaml: null], metrics: [metrics: {cache: false}]}}"


def test_only_what_differs_is_shown_unless_a_variant_is_named(tmp_path, monkeypatch, capfd):
    def state(acc):
        write_json(tmp_path / "metrics/demo/ar", {"acc": 90, "bleu": 50})
        write_json(tmp_path / "metrics/demo/nar", {"acc": acc, "bleu": 40})
        (tmp_path / "text").write_text(str(acc))

    def header(*variants):
        with pytest.raises(typer.Exit) as ended:
            experiments(list(variants), md=True)
        assert ended.value.exit_code == 0
        return re.findall(r"[\w./:]+", capfd.readouterr().out.strip().splitlines()[0])

    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "params.yaml", tmp_path)
    (tmp_path / "dvc.yaml").write_text(GRAPH)
    (tmp_path / ".dvc").mkdir()
    for name in (".dvc/config", ".dvc/.gitignore"):
        shutil.copy(ROOT / name, tmp_path / name)
    state(70)
    run("git", "init")
    commit(tmp_path)
    state(80)
    edit(tmp_path / "params.yaml", "\n  style_weight: 0.1", "\n  style_weight: 0.2")
    edit(tmp_path / "params.yaml", "seed: 1}", "seed: 2}")  # One of the jobs.
    assert header() == ["Experiment", "metrics/demo/nar:acc", "nar.style_weight"]
    assert header("ar") == ["Experiment", "metrics/demo/ar:acc", "metrics/demo/ar:bleu", "nar.style_weight"]
    with pytest.raises(RestyleError, match="unknown variant 'ra'"):
        experiments(["ra"])
    with pytest.raises(RestyleError, match="no column 'blue'"):
        experiments(column=["blue"])
