"""Train a tiny NAR model into the folder argv[1], and die without warning at step argv[2]."""

import os
import signal
import sys
from pathlib import Path

from restyle.methods.nar.training import NarTask, train_nar
from restyle.nn.classifier import train_classifier
from restyle.nn.devices import CPU
from restyle.nn.loop import Session, write_curve
from support import classifier_settings, nar_settings, three_style_corpus

folder, kill_at, losses = Path(sys.argv[1]), int(sys.argv[2]), NarTask.losses


def fatal_losses(self, step):
    if step == kill_at:
        os.kill(os.getpid(), signal.SIGKILL)
    return losses(self, step)


NarTask.losses = fatal_losses
corpus = three_style_corpus()
guide, _ = train_classifier(corpus, classifier_settings(train={"steps": 5}), Session(CPU))
session = Session(CPU, folder / "checkpoint.pt", checkpoint_seconds=0)
model, curve = train_nar(
    corpus, nar_settings(train={"steps": 24}), guide=guide, selector=guide, seed=1, session=session
)
model.save(folder / "model")
write_curve(folder / "curve.csv", curve)
