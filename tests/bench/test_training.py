import json

import pytest
from typer.testing import CliRunner

from restyle.bench import training
from restyle.bench.training import Loop, Loops, Speed, grid_hours, steps_per_second
from restyle.cli.main import app
from restyle.core.errors import RestyleError
from restyle.core.params import overlay
from support import DEMO, three_style_corpus, train_settings


def test_phases_are_weighted_by_their_lengths(monkeypatch):
    monkeypatch.setattr(training, "step_runner", lambda *_, **__: lambda steps: 1.0 if steps[0] < 90 else 11.0)
    loop = Loop(None, train_settings(steps=100), (0, 90))
    assert steps_per_second(loop, 5, 3, cuda_graphs=False) == 100 / (90 * 1 + 10 * 11)


def test_a_grid_pays_for_a_teacher_and_a_shared_autoencoder_once_a_seed():
    grid = {"seeds": [1, 2], "corpora": {"demo": ["nar-kd", "nar-kd-cl", "latent", "latent-s", "edit-search"]}}
    loops = Loops({**DEMO, "grid": grid}, three_style_corpus())
    names = ["ar", "nar-kd", "nar-kd-cl", "latent auto-encoder", "latent classifier", "latent-s classifier"]
    speeds = dict.fromkeys(names, Speed(7200, 1, 2)) | dict.fromkeys(loops.of_corpus(), Speed(360, 1, None))
    assert grid_hours(loops, speeds) == {"demo": pytest.approx(2 * 6 + 4 * 0.1)}


def test_a_named_profile_brings_only_its_own_corpora(project, monkeypatch):
    monkeypatch.chdir(project)
    three_style_corpus().save(project / "text")
    assert list(Loops.open(project / "text", "paper").sections.grid.corpora) == ["yelp", "amazon", "gyafc"]


def test_the_command_times_a_loop_of_every_method(project, monkeypatch):
    monkeypatch.chdir(project)
    three_style_corpus().save(project / "text")
    values = overlay(DEMO, {"grid": {"corpora": {"demo": ["nar-kd-cl-id", "latent-c-s", "edit", "pretrained"]}}})
    (project / "params.yaml").write_text(json.dumps(values))
    options = ["--steps", "1", "--rounds", "1", "--output", "speed.json"]
    printed = CliRunner().invoke(app, ["bench-training", "text", *options], catch_exceptions=False).stdout
    report = json.loads((project / "speed.json").read_text())
    names = [row["loop"] for row in report["loops"]]
    assert names[4:] == [
        "ar",
        "nar-kd-cl-id",
        "latent-c auto-encoder",
        "latent-c-s classifier",
        "edit",
        "pretrained critic",
        "pretrained",
    ]
    assert report["grid_hours"] == {"demo": pytest.approx(sum(row["hours"] for row in report["loops"]))}
    assert 0 < sum(report["slowest"]["operators"].values()) <= 100
    assert all(f"| {name} " in printed for name in names)
    with pytest.raises(RestyleError, match="not a prepared corpus"):
        Loops.open(project, None)
