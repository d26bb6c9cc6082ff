"""Training the search teacher, and the edit model, on a corpus that no preset was made for."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.methods.edit.editor import Status
from restyle.methods.edit.lessons import load_lessons, make_lessons, save_lessons
from restyle.methods.edit.settings import TEACHER
from restyle.methods.edit.teacher import Teacher, fit_teacher
from restyle.methods.edit.training import train_edit
from restyle.nn.selection import DevSelection
from restyle.store.atomic import read_json, write_json
from restyle.training.budget import Budget
from restyle.training.job import Job
from restyle.training.recipe import Preset

_TRIAL_SENTENCES = 300
_FEWEST_SENTENCES = 200
"""Of each style to teach with, and of dev to choose on, however little time there is."""
_CHOICE_COST = 7
"""Trying every strength on a dev sentence takes about as long as searching this many sentences."""
_EPOCHS = 12


class _Choice(NamedTuple):
    preset: Preset
    path: Path
    seconds: float
    """That it takes to search a sentence."""


def train_search(job: Job, variant: str, budget: Budget) -> Path:
    return _choose_teacher(job, variant, budget).path


def train_tagger(job: Job, variant: str, budget: Budget) -> Path:
    guide, selector = job.classifier("guide", budget), job.classifier("selector", budget)
    teacher = _choose_teacher(job, TEACHER, budget.share(0.2))
    settings, folder = job.recipe.edit_settings(variant, teacher.preset), job.folder / f"{variant}-lessons"
    if not (folder / "lessons.jsonl").exists():
        affordable = int(budget.share(0.45).left() / teacher.seconds / len(job.corpus.train))
        count = min(settings.lessons.sentences, max(_FEWEST_SENTENCES, affordable))
        tell(f"The teacher rewrites {sum(min(count, len(set(own))) for own in job.corpus.train.values()):,} sentences.")
        sized = settings.lessons.model_copy(update={"sentences": count})
        save_lessons(make_lessons(job.corpus, teacher.path, guide, sized, job.seed), folder)
    lessons = load_lessons(folder)
    if not any(lesson.status == Status.CHANGED for lesson in lessons):
        raise RestyleError(
            "No edit carried any sentence to another style, so there is nothing to learn. The styles must differ in "
            "their words, and each needs hundreds of sentences at the least."
        )
    choosing = budget.share(0.15).left()
    count = min(settings.selection.sentences, max(_FEWEST_SENTENCES, int(choosing / teacher.seconds / _CHOICE_COST)))
    settings = settings.model_copy(update={"selection": settings.selection.model_copy(update={"sentences": count})})
    session, path = job.session(variant, budget.less(choosing), settings.train, _EPOCHS), job.folder / variant
    train_edit(
        job.corpus,
        lessons,
        settings,
        selector=selector,
        seed=job.seed,
        session=session,
        path=path,
        teacher=teacher.path,
    )
    return path


def _choose_teacher(job: Job, variant: str, budget: Budget) -> _Choice:
    """Try the presets on dev, for as long as there is time, and keep the one that the selector scores highest."""
    presets, record = job.recipe.presets(variant), job.folder / f"{variant}.json"
    if not record.exists():
        wanted = job.recipe.sections.edit.selection.model_copy(update={"sentences": _TRIAL_SENTENCES})
        selection = DevSelection(job.classifier("selector", budget), job.corpus.dev_examples, wanted)
        trials: list[dict[str, Any]] = []
        for preset in presets:
            if trials and trials[-1]["took"] > budget.left():
                tell(f"No time is left to try the teacher's '{preset.name}' weights.")
            else:
                trials.append(_try(job, preset, selection, job.folder / f"{variant}-{preset.name}"))
        write_json(record, max(trials, key=lambda trial: trial["score"]))
    best = read_json(record)
    tell(f"The teacher has the '{best['name']}' weights.")
    preset = next(preset for preset in presets if preset.name == best["name"])
    return _Choice(preset, job.folder / f"{variant}-{preset.name}", best["seconds"])


def _try(job: Job, preset: Preset, selection: DevSelection, path: Path) -> dict[str, Any]:
    started = time.monotonic()
    fit_teacher(job.corpus, preset.search, path)
    teacher, fitted = Teacher(path), time.monotonic()
    measured, ended = selection.measure(teacher.transfer), time.monotonic()
    tell(f"Teacher, '{preset.name}' weights: accuracy {measured['acc']:.1f}%, self-BLEU {measured['self_bleu']:.1f}.")
    seconds = (ended - fitted) / len(selection.examples)
    return {"name": preset.name, "score": measured["score"], "took": ended - started, "seconds": seconds}
