"""What the runner of a stage adds to a step, tried in this process with the real dvc.yaml."""

import importlib
import shutil
from pathlib import Path

import pytest
import torch

from restyle.core.errors import RestyleError
from restyle.core.params import Params, overlay, read_yaml
from restyle.core.storage import write_lines
from restyle.methods.rewriter import Rewriter
from restyle.nn.devices import CPU
from restyle.training import teachers
from support import DEMO, ROOT, three_style_corpus


@pytest.fixture
def stage(tmp_path, monkeypatch):
    """Makes a `distill` stage, of a corpus in the folder `toy`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DVC_STAGE", "distill@toy")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    shutil.copy(ROOT / "dvc.yaml", tmp_path)
    for name in ("code/distill", "load/ar"):
        write_lines(tmp_path / f"data/_fingerprints/{name}.json", ["{}"])

    def make(values=DEMO):
        monkeypatch.setattr(Params, "load", lambda: Params(values))
        return importlib.import_module("stage").Stage(Params(values), {"dir": "toy", "corpus": "toy", "seed": "1"})

    return make


def test_distillation_resumes_to_the_unbroken_result_unless_its_teacher_changed(stage, monkeypatch):
    def sample(texts, _to):
        asked.append(texts)
        if len(asked) == stop:
            raise KeyboardInterrupt
        return [f"{text} {torch.randint(10**6, ()).item()}" for text in texts]

    def distilled():
        asked.clear()
        stage().execute(teachers.distill)
        return len(asked), {file: file.read_text() for file in Path("toy/distilled").rglob("*.txt")}

    corpus, asked, stop = three_style_corpus(), [], None
    corpus.save(Path("toy/text"))
    monkeypatch.setattr(teachers, "_SENTENCES_PER_CHECKPOINT", 5)
    monkeypatch.setattr(teachers, "open_rewriter", lambda *_: Rewriter(corpus.info, None, write=sample))
    calls, unbroken = distilled()
    assert (calls, len(unbroken)) == (12, 6)
    assert not list(Path("data/_checkpoints").iterdir())

    for weights, left in (("old", 5), ("new", 12)):
        write_lines(Path("toy/models/ar-s1/weights"), ["old"])
        stop = 8
        with pytest.raises(KeyboardInterrupt):
            distilled()
        write_lines(Path("toy/models/ar-s1/weights"), [weights])
        stop = None
        assert distilled() == (left, unbroken)


def test_a_grid_that_needs_a_gpu_stops_a_stage_without_one_unless_it_reserved_none(stage, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    paper = overlay(DEMO, read_yaml(ROOT / "profiles/paper.yaml"))
    assert stage().device == stage(overlay(paper, {"runtime": {"device": "cpu"}})).device == CPU
    with pytest.raises(RestyleError, match="needs_gpu is true, but torch finds no GPU"):
        _ = stage(paper).device
    monkeypatch.setenv("RESTYLE_CPU_JOB", "1")
    assert stage(overlay(paper, {"runtime": {"device": "cuda"}})).device == CPU


def test_a_stage_that_was_given_a_gpu_says_when_it_cannot_use_it(stage, monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "GPU-made-up")
    assert stage().device == CPU
    assert capsys.readouterr().err.startswith(f"Computing on the CPU. torch {torch.__version__} was built without CUDA")
