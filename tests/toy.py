"""A user's corpus in miniature, and settings that learn it in seconds."""

import csv
from itertools import product

import numpy as np
import torch

from restyle.bench.stand_ins import stand_in_t5
from restyle.nn.critic import Verdicts

MANNERS = {"calm": ["leise", "sanft"], "loud": ["laut", "schrill"], "fast": ["schnell", "eilig"]}
_LOOP = {"steps": 120, "warmup_steps": 10, "learning_rate": 0.01, "batch_size": 16, "evaluate_every": 120}
_CLASSIFIER = {"embedding_size": 16, "filters": 8, "widths": [3], "train": _LOOP}
TINY = {
    # With fewer steps, the guide is often too unsure of one style to accept any rewrite toward it.
    "guide": _CLASSIFIER | {"train": _LOOP | {"steps": 400, "evaluate_every": 400}},
    "selector": _CLASSIFIER,
    "edit": {"network": {"embedding_size": 16, "width": 16, "hidden": 16, "layers": 1}, "train": _LOOP},
}


def german_rows():
    """(text, style) in three styles, which differ in one word."""
    parts = product(
        ["Er", "Sie", "Jemand", "Wer", "Keiner"],
        ["singt", "läuft", "isst", "spricht"],
        ["heim.", "weiter.", "draußen!", "da drüben."],
    )
    return [
        (f"{who} {verb} {word} {end}", style)
        for who, verb, end in parts
        for style, words in MANNERS.items()
        for word in words
    ]


def write_csv(path, rows, header=("text", "style"), **dialect):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, **dialect).writerows([header, *rows])
    return path


def tiny_t5(folder, words):
    """Save an untrained network that knows these words, and return the setting that names it."""
    torch.manual_seed(0)
    stand_in_t5(folder, words, vocab_size=128, d_model=64, d_kv=16, d_ff=96, num_layers=2, num_heads=4)
    return {"model": str(folder), "revision": None}


class Judged:
    """A critic that knows, for each text, how good and how natural it is."""

    def __init__(self, known):
        self.known = known

    def judge(self, texts):
        good, natural = np.array([self.known.get(text, (0.5, 1)) for text in texts]).reshape(-1, 2).T
        return Verdicts(np.stack([1 - good, good], 1), natural)
