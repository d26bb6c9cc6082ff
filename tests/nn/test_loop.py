import csv
import signal
import sys

import pytest
import torch
from torch import nn

from restyle.core.errors import RestyleError
from restyle.nn.devices import CPU
from restyle.nn.loop import Session, learning_rate, train, write_curve
from support import ROOT, run, train_settings


class Line:
    """Fits y = 2x. Its dev scores are whatever the test says."""

    def __init__(self, scores, broken_from=None):
        self.network, self.scores, self.broken_from, self.seen = nn.Linear(1, 1), iter(scores), broken_from, []

    def losses(self, step):
        x = torch.randn(8, 1)
        loss = (self.network(x) - 2 * x).square().mean()
        return {"fit": loss * torch.nan if step == self.broken_from else loss}

    def evaluate(self):
        assert not self.network.training
        self.seen.append(self.network.weight.item())
        return {"score": next(self.scores)}


def test_the_weights_of_the_best_dev_score_are_kept_and_the_curve_has_every_evaluation(tmp_path):
    task = Line([1, 5, 3])
    write_curve(tmp_path / "curve.csv", train(task, train_settings(steps=25, evaluate_every=10), 0, Session(CPU)))
    assert task.network.weight.item() == task.seen[1] != task.seen[2]
    rows = list(csv.DictReader((tmp_path / "curve.csv").read_text().splitlines()))
    assert [(row["step"], row["dev_score"]) for row in rows] == [("10", "1"), ("20", "5"), ("25", "3")]


def test_no_weights_are_chosen_from_before_the_step_given():
    task = Line([9, 5, 3])
    train(task, train_settings(steps=25, evaluate_every=10), 0, Session(CPU), choose_after=10)
    assert task.network.weight.item() == task.seen[1]


def test_a_non_finite_loss_stops_training_and_reaches_no_checkpoint(tmp_path):
    session = Session(CPU, tmp_path / "checkpoint.pt", checkpoint_seconds=0)
    with pytest.raises(RestyleError, match=r"fit_loss became nan by step 50.*learning_rate"):
        train(Line([0], broken_from=30), train_settings(steps=500, evaluate_every=500), 0, session)
    state = torch.load(session.checkpoint)
    assert state["step"] == 25
    assert state["network"]["weight"].isfinite().all()


def test_the_rate_rises_and_then_falls_or_stays():
    falling, level = (train_settings(steps=6, learning_rate=1.0, decay=decay) for decay in ("linear", "none"))
    assert [learning_rate(falling, step) for step in range(6)] == [0.5, 1, 1, 0.75, 0.5, 0.25]
    assert [learning_rate(level, step) for step in range(6)] == [0.5, 1, 1, 1, 1, 1]


def test_a_killed_run_ends_as_an_unbroken_one(tmp_path):
    def attempt(name, kill_at, status):
        script = ROOT / "tests/nn/killable_run.py"
        return run(sys.executable, script, tmp_path / name, kill_at, status=status, PYTHONPATH=str(ROOT / "tests"))

    attempt("unbroken", -1, 0)
    attempt("broken", 14, -signal.SIGKILL)
    assert not (tmp_path / "broken/model").exists()
    assert "resuming after step 12" in attempt("broken", -1, 0).stderr
    for name in ("model/weights.safetensors", "curve.csv"):
        assert (tmp_path / "broken" / name).read_bytes() == (tmp_path / "unbroken" / name).read_bytes()
