"""What the runner of a stage adds to a step, tried in this process with the real dvc.yaml."""

import importlib
import shutil
from pathlib import Path

import pytest
import torch

from restyle.core.params import Params
from restyle.rewriting.rewriter import Rewriter
from restyle.store.atomic import write_lines
from restyle.teaching import teachers
from support import DEMO, ROOT, three_style_corpus


@pytest.fixture
def stage(tmp_path, monkeypatch):
    """Makes a `distill` stage, of a corpus in the folder `toy`."""
    monkeypatch.syspath_prepend(ROOT / "stages")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DVC_STAGE", "distill@toy")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    shutil.copy(ROOT / "dvc.yaml", tmp_path)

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
    monkeypatch.setattr(teachers, "_PIECE", 5)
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
