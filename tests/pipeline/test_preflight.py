"""Being ready for a machine: the preflight, the models to fetch, and the version of Python."""

import shutil
import sys
import tomllib
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from restyle.cli.project import Check, preflight
from restyle.core.errors import RestyleError
from restyle.core.params import overlay, read_yaml
from restyle.core.storage import write_lines
from restyle.metrics.quality.models import READER, TOXICITY
from restyle.pipeline import models
from restyle.pipeline.graph import expand, write_yaml
from restyle.pipeline.preflight import check_disk, check_models
from restyle.pipeline.scheduling import Needs, Schedule, ScheduledStage
from restyle.pipeline.schema import validate
from support import DEMO, ROOT, edit, make_brief, run

PAPER = overlay(DEMO, read_yaml(ROOT / "profiles/paper.yaml"))
NO_JUDGES = {"pretrained": {"similarity": None, "fluency": None}, "corpora": {"demo": {"outside": None}}}
BASES = {"google/flan-t5-large", "distilbert/distilroberta-base"}


def settings(variants, corpus="demo", **changes):
    values = overlay(PAPER, changes) | {"grid": {"corpora": {corpus: variants}, "seeds": [1, 2]}}
    return validate(values | {"jobs": expand(validate(values))})


def names(*arguments, **changes):
    return {model.model for model in models.wanted_models(settings(*arguments, **changes))}


def test_the_models_are_the_judges_and_whatever_a_planned_step_starts_from(tmp_path):
    assert names(["nar", "latent-s", "edit"], **NO_JUDGES) == set()
    assert names(["latent-c"], **NO_JUDGES) == {PAPER["latent"]["retrieval"]["embedding"]["model"]}
    assert names(["pretrained"], **NO_JUDGES) == BASES
    assert names(["nar-kd"], distill={"teacher": "pretrained"}, **NO_JUDGES) == BASES
    assert names(["pretrained"], seq2seq={"base": {"model": str(tmp_path)}}, **NO_JUDGES) < BASES
    usual = {READER.model, *(judge["model"] for judge in PAPER["pretrained"].values())}
    assert names([], "yelp") == {*usual, PAPER["corpora"]["yelp"]["outside"]["model"]}
    assert names([], "paradetox") == {*usual, TOXICITY.model}


def test_a_model_counts_once_its_weights_are_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    grid = settings(["pretrained"])
    for files in (["config.json", "tokenizer.json"], ["model.safetensors"]):
        with pytest.raises(
            RestyleError, match=rf"lacks .*{READER.model}.*flan-t5-large.*snakemake --cores 1 downloads"
        ):
            check_models(grid)
        for model in models.wanted_models(grid):
            folder = tmp_path / f"models--{model.model.replace('/', '--')}/snapshots/{model.revision}"
            for file in files:
                write_lines(folder / file, [])
    assert "has the 6" in check_models(grid)


def test_every_wanted_model_is_fetched(monkeypatch):
    fetched = []
    monkeypatch.setattr(models, "locate", fetched.append)
    models.fetch_all(settings(["pretrained"]))
    assert {model.model for model in fetched} > {*BASES, READER.model}


def test_the_disk_must_hold_what_is_not_built_yet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2.15e9))
    grid = settings(["nar"])
    with pytest.raises(RestyleError, match=r"2\.1 GB are free.*about 2\.2 more"):
        check_disk(grid)
    assert "about 1.0" in check_disk(grid, gigabytes=1)
    (tmp_path / "data/demo/demo/models/nar-s1").mkdir(parents=True)
    assert "about 2.1" in check_disk(grid)


def test_every_check_is_reported_and_any_that_fails_fails_the_command(tmp_path, monkeypatch, capsys):
    steps = {"fetch@a": Needs(downloads=True), "guide@a": Needs()}
    stages = Schedule(
        steps={name: ScheduledStage(after=[], needs=needs, priority=0) for name, needs in steps.items()}, targets=[]
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("restyle.pipeline.graph.check_project", lambda: settings(["nar"], **NO_JUDGES))
    monkeypatch.setattr("restyle.pipeline.preflight.make_schedule", lambda: stages)
    monkeypatch.setattr("restyle.pipeline.preflight.stale_stages", lambda _: set(steps))
    with pytest.raises(RestyleError, match=r"not ready for the profile demo: disk, data\."):
        preflight(gigabytes=1e12)
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[1] for line in lines] == ["ok", "FAILED", "FAILED", "ok"]
    assert "yet to run: fetch@a. Run" in lines[2]
    monkeypatch.setattr("restyle.pipeline.preflight.stale_stages", lambda _: {"guide@a"})
    preflight([Check.DATA])
    assert capsys.readouterr().out.startswith("data    ok")


def test_snakemake_downloads_without_a_gpu_and_then_stops_before_any_job(project):
    """The real Snakefile, over a graph of two stages."""
    graph = {
        "fingerprint": read_yaml(project / "dvc.yaml")["stages"]["fingerprint"],
        "fetch": {"cmd": "touch raw", "deps": ["src"], "outs": ["raw"], "meta": {"downloads": True}},
        "train": {"cmd": "touch model", "deps": ["raw"], "outs": ["model"], "meta": {"gpu": "whole"}},
    }
    write_yaml({"stages": graph}, project / "dvc.yaml")
    make_brief(project, {"demo": []}, corpora=NO_JUDGES["corpora"])
    edit(project / "params.yaml", "needs_gpu: false", "needs_gpu: true")
    log = run("snakemake", "-c1", "--printshellcmds", "downloads", cwd=project, CUDA_VISIBLE_DEVICES="")
    assert "python -m restyle.pipeline.models" in log.stdout + log.stderr
    log = run("snakemake", "-c1", cwd=project, status=1, CUDA_VISIBLE_DEVICES="")
    assert "grid.needs_gpu is true, but torch finds no GPU" in log.stdout
    assert [(project / name).exists() for name in ("raw", "model")] == [True, False]


@pytest.mark.parametrize(("minor", "works"), [(11, True), (12, True), (13, False)])
def test_a_python_that_kenlm_does_not_build_on_is_refused_before_anything_is_installed(tmp_path, minor, works):
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["pipeline"]
    asked = [each for each in map(Requirement, extra) if each.name == "kenlm"]
    applying = [each for each in asked if not each.marker or each.marker.evaluate({"python_version": f"3.{minor}"})]
    assert all("0.3.0" in each.specifier for each in applying) == works

    # It passes for that version, and fails where it is asked to make an environment.
    pretend = f'[ "$1" = -c ] && exec {sys.executable} -c "import sys; sys.version_info = (3, {minor}, 0); $2"'
    write_lines(tmp_path / "python", [pretend, "touch started", "exit 1"])
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    result = run("make", "install", "PYTHON=sh python", cwd=tmp_path, status=2)
    assert (tmp_path / "started").exists() == works != ("needs Python 3.11 or 3.12" in result.stderr)
