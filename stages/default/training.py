"""The three rounds that train the default model's adapter."""

import hashlib
import random
from pathlib import Path

import torch

from default import DATA
from default.lessons import graded_lessons, pair_lessons, refining_lessons
from default.recipe import Teaching, refining, round_settings, teaching
from default.rows import read_rows
from restyle.core.storage import whole_file
from restyle.methods.adapter.network import AdaptedNetwork
from restyle.methods.adapter.prompts import Tokens
from restyle.methods.adapter.training import Lesson, smooth, teach
from restyle.methods.adapter.weights import read_adapter, write_adapter
from restyle.nn import loop
from restyle.nn.devices import reseed
from restyle.nn.hub import locate
from restyle.nn.settings import TrainSettings
from restyle.report.published import md5
from stage import Stage


def draft(stage: Stage) -> None:
    """Teach labels and rewrites. The draft's own rewrites are then graded, for the second round."""
    recipe, settings = teaching(), round_settings("draft")
    lessons, dev = pair_lessons(Tokens(locate(recipe.base)), recipe)
    _teach(stage, _network(recipe, stage.device), lessons[: settings.steps * settings.batch_size], dev, settings)


def finish(stage: Stage) -> None:
    """Go on from the draft with its grades. The pairs that it has not seen fill the rest of the steps."""
    recipe, settings, first = teaching(), round_settings("finish"), round_settings("draft")
    tokens, rng = Tokens(locate(recipe.base)), random.Random(recipe.seed)
    rows = read_rows(DATA / "graded" / "draft.jsonl")
    rng.shuffle(rows)
    graded, held = (graded_lessons(own, tokens, recipe) for own in (rows[recipe.dev // 2 :], rows[: recipe.dev // 2]))
    pairs, dev = pair_lessons(tokens, recipe)
    lessons = [*graded, *pairs[first.steps * first.batch_size :]][: settings.steps * settings.batch_size]
    _teach(stage, smoothed_start(stage, pairs), lessons, [*dev[: recipe.dev // 2], *held], settings)


def refine(stage: Stage) -> None:
    """Go on from the second round with the grades of its rewrites, and with written lines of other kinds of text."""
    recipe, rows = teaching(), read_rows(DATA / "graded" / "finish.jsonl")
    lessons, dev = refining_lessons(rows, Tokens(locate(recipe.base)), recipe, refining())
    _teach(stage, smoothed_start(stage, lessons), lessons, dev, round_settings("refine"))


def smoothed_start(stage: Stage, lessons: list[Lesson]) -> AdaptedNetwork:
    network = _network(teaching(), stage.device)
    network.start_from(read_adapter(Path(stage.values["start"])))
    smooth(network, lessons)
    return network


def _network(recipe: Teaching, device: torch.device) -> AdaptedNetwork:
    reseed(device, recipe.seed)
    return AdaptedNetwork(locate(recipe.base), recipe.rank, device)


def _teach(
    stage: Stage, network: AdaptedNetwork, lessons: list[Lesson], dev: list[Lesson], settings: TrainSettings
) -> None:
    inputs = [md5(Path(stage.values[key])) for key in ("fingerprint", "start") if key in stage.values]
    checkpoint = Path("data", "_checkpoints", f"{hashlib.sha256(repr([inputs, lessons, dev]).encode()).hexdigest()}.pt")
    curve = teach(network, lessons, dev, settings, teaching().seed, loop.Session(stage.device, checkpoint))
    loop.write_curve(Path(stage.values["curve"]), curve)
    with whole_file(Path(stage.values["out"])) as path:
        write_adapter(path, network.matrices())
    checkpoint.unlink(missing_ok=True)
