"""The stage that teaches the judge to give the grades."""

import hashlib
import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import save
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from tokenizers import Encoding
from torch import Tensor
from torch.nn import functional

from judge.graded import Graded, read_graded
from judge.network import JudgeNetwork
from restyle.core.storage import whole_file
from restyle.metrics.quality.models import READER
from restyle.metrics.quality.network import Floats, OnnxEncoder
from restyle.metrics.quality.reading import LAYERS, Answers, spelt
from restyle.metrics.quality.styles import SENTIMENTS, STYLES
from restyle.nn import loop
from restyle.nn.devices import reseed
from restyle.nn.settings import TrainSettings
from restyle.report.published import md5
from stage import Stage

SEED, RANK = 1, 8
_BATCH, _SORTED_BATCHES = 16, 64
_CHANCES = (0.0, 0.15, 0.45, 0.85, 1.0)
"""What each grade asks of the judge. The middle ones keep a near miss above a failure."""
_OPPOSITES = {"positive": "negative", "negative": "positive", "formal": "informal", "informal": "formal"}
_OPPOSITE_GRADES = (4, 1, 1, 0, 0)
"""The grade that a rewrite would have in the opposite style."""
_HEAD_BATCHES, _RIDGE, _LOG_ODDS = 120, 3000, 6
"""The heads' first fit: how much it sees, its penalty, and the log-odds between the worst grade and the best."""
_COPIED = 0.06
"""This share of the keepable rewrites is also shown as its own source, since a text may need no change."""


class Lesson(NamedTuple):
    pair: Encoding
    wanted: list[float]
    """A chance for each answer, or NaN where the grades do not tell."""


def wanted_answers(graded: Graded) -> list[float]:
    (source, output, to), (style, meaning, fluency) = graded.rewrite, graded.grades
    grades = {"fluency": fluency, "facts": meaning, "meaning": meaning}
    if to in STYLES:
        grades[to] = style
    if to in _OPPOSITES:
        grades[_OPPOSITES[to]] = _OPPOSITE_GRADES[style]
    if to in SENTIMENTS and source != output:  # The opinion changed as far as the style did.
        grades["meaning"] = min(meaning, _OPPOSITE_GRADES[style])
    return [_CHANCES[grades[name]] if name in grades else math.nan for name in Answers._fields]


def lessons_of(graded: Sequence[Graded]) -> list[Lesson]:
    pairs = OnnxEncoder(READER, LAYERS).encode([spelt(*each.rewrite) for each in graded])
    return list(map(Lesson, pairs, map(wanted_answers, graded)))


def copies(graded: Sequence[Graded], rng: random.Random) -> list[Graded]:
    chosen = (each for each in graded if each.grades.keepable and rng.random() < _COPIED)
    return [
        Graded("copy", rewrite._replace(source=rewrite.output), grades._replace(meaning=4))
        for _, rewrite, grades in chosen
    ]


def batches_of(lessons: Sequence[Lesson], rng: random.Random) -> list[list[Lesson]]:
    """Make batches in random order, each of about one length, so that little is padding."""
    shuffled, size = rng.sample(lessons, len(lessons)), _BATCH * _SORTED_BATCHES
    runs = (
        sorted(shuffled[start : start + size], key=lambda each: len(each.pair))
        for start in range(0, len(lessons), size)
    )
    batches = [run[start : start + _BATCH] for run in runs for start in range(0, len(run), _BATCH)]
    return rng.sample(batches, len(batches))


class Grading:
    def __init__(self, judge: JudgeNetwork, batches: list[list[Lesson]], dev: list[list[Lesson]]) -> None:
        self.judge, self.network, self.batches, self.dev = judge, judge.learnt, batches, dev

    def losses(self, step: int) -> dict[str, Tensor]:
        answers, wanted = self._answer(self.batches[step])
        known = ~wanted.isnan()
        total = functional.binary_cross_entropy_with_logits(answers[known], wanted[known], reduction="sum")
        return {"grades": total / _BATCH}

    def evaluate(self) -> dict[str, float]:
        """Give each answer's AUC, and as the score the loss with its sign turned."""
        answers, wanted = (torch.cat(parts).cpu() for parts in zip(*map(self._answer, self.dev), strict=True))
        known = ~wanted.isnan()
        found = {"score": -functional.binary_cross_entropy_with_logits(answers[known], wanted[known]).item()}
        for name, given, chances, own in zip(Answers._fields, answers.T, wanted.T, known.T, strict=True):
            found[name] = float(roc_auc_score(chances[own] > 0.5, given[own]))
        return found

    def _answer(self, batch: list[Lesson]) -> tuple[Tensor, Tensor]:
        answers = self.judge.answer([lesson.pair for lesson in batch])
        return answers, answers.new_tensor([lesson.wanted for lesson in batch])


@torch.no_grad()
def fit_heads(judge: JudgeNetwork, batches: list[list[Lesson]]) -> Floats:
    """Fit the heads on the untuned encoder, so that the adapter learns from the first step (Kumar et al. 2022)."""
    pooled = torch.cat([judge.read([lesson.pair for lesson in batch])[0] for batch in batches]).cpu().numpy()
    spread, heads = pooled.std(axis=0), []
    for chances in np.array([lesson.wanted for batch in batches for lesson in batch]).T:
        known = ~np.isnan(chances)
        fitted = Ridge(_RIDGE).fit(pooled[known] / spread, _LOG_ODDS * (chances[known] - 0.5))
        heads.append([*fitted.coef_ / spread, fitted.intercept_])
    return np.array(heads, dtype=np.float32).T


def train(stage: Stage) -> None:
    """Show the judge every graded rewrite once, except those that are held out."""
    graded, rng = read_graded(), random.Random(SEED)
    learnt = [each for each in graded if not each.held_out]
    batches = batches_of(lessons_of([*learnt, *copies(learnt, rng)]), rng)
    dev = batches_of(lessons_of([each for each in graded if each.held_out]), rng)
    settings = TrainSettings(
        steps=len(batches),
        batch_size=_BATCH,
        learning_rate=8e-4,
        warmup_steps=30,
        decay="linear",
        beta2=0.99,
        clip_norm=1,
        evaluate_every=275,
    )
    reseed(stage.device, SEED)
    judge = JudgeNetwork(LAYERS, RANK, stage.device)
    judge.start_from(fit_heads(judge, batches[-_HEAD_BATCHES:]))
    name = hashlib.sha256(repr([md5(Path(stage.values["fingerprint"])), graded]).encode()).hexdigest()
    checkpoint = Path("data", "_checkpoints", f"{name}.pt")
    curve = loop.train(Grading(judge, batches, dev), settings, SEED, loop.Session(stage.device, checkpoint))
    loop.write_curve(Path(stage.values["curve"]), curve)
    with whole_file(Path(stage.values["out"])) as path:
        path.write_bytes(save({name: matrix.astype(np.float16) for name, matrix in judge.weights().items()}))
    checkpoint.unlink(missing_ok=True)
