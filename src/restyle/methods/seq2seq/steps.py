"""The steps that train the two networks, and make a model folder of them."""

import math
import random
import shutil
from dataclasses import replace
from functools import partial
from itertools import chain, permutations
from pathlib import Path
from tempfile import TemporaryDirectory

from restyle.methods.seq2seq.critic_training import CriticNetwork, CriticTask, draw_samples, export_critic
from restyle.methods.seq2seq.engines import Critic, Generator, prompt
from restyle.methods.seq2seq.method import CRITIC, FIRST_PAIRS, FIRST_ROUND, PEOPLE
from restyle.methods.seq2seq.model import KIND, Description, Seq2SeqModel
from restyle.methods.seq2seq.pairs import closest
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.methods.seq2seq.teachers import FEWEST, distinct, filtered, is_lowercase, learns_from_a_model
from restyle.methods.seq2seq.training import GeneratorTask, schedule
from restyle.nn import loop
from restyle.nn.devices import reseed
from restyle.nn.pretrained import export, open_encoder, open_generator, save
from restyle.steps.run import Run, seconds_each
from restyle.store.atomic import whole_folder
from restyle.store.model_folder import create_model_folder
from restyle.store.pairs import Pair, load_pairs, save_pairs

_CHECKPOINT_GAP = 5
"""Times `runtime.checkpoint_seconds`, since a checkpoint of such a network is about a gigabyte."""
_EXPORT_SECONDS = 25
"""Held back from a time limit, to score, save and convert the generator."""


def train_critic(run: Run) -> None:
    settings, rng, text = run.settings(Seq2SeqSettings).critic, random.Random(run.seed), run.text
    count = settings.train.steps * settings.train.batch_size
    train, dev = (
        [distinct(run, split[style], count, rng) for style in text.info.styles] for split in (text.train, text.dev)
    )
    people = dict[int, list[str]]()
    for pair in load_pairs(run.path(PEOPLE)) if settings.from_people else ():
        for style, line in ((pair.style, pair.source), (pair.to, pair.target)):
            people.setdefault(text.info.styles.index(style), []).append(line)
    for place, lines in people.items():
        train[place] = train[place][: len(lines)] + lines
    reseed(run.device, run.seed)
    encoder, tokenizer = open_encoder(settings.base, chain(*train))
    network = CriticNetwork(encoder, len(train)).to(run.device)
    samples = draw_samples(train, count, rng), draw_samples(dev, 1000, rng)
    task = CriticTask(network, tokenizer, *samples, settings.train.batch_size, run.seed)
    session = run.session(run.model.with_name("critic"), settings.train, 6, 0.8)
    curve = loop.train(task, settings.train, run.seed, _seldom(session))
    with whole_folder(run.path(CRITIC)) as draft:
        export_critic(network, tokenizer, draft)
    run.save_curve(f"critic-{run.name}", curve)


def _seldom(session: loop.Session) -> loop.Session:
    return replace(session, checkpoint_seconds=_CHECKPOINT_GAP * session.checkpoint_seconds)


def _fine_tune(
    run: Run, settings: Seq2SeqSettings, pairs: list[Pair], folder: Path, label: str, share: float = 1
) -> loop.Curve:
    reseed(run.device, run.seed)
    if not learns_from_a_model(run):
        pairs = closest(pairs, settings.train.steps * settings.train.batch_size)
    network, tokenizer = open_generator(settings.base, (prompt(pair.source, pair.to) for pair in pairs))
    train = schedule(settings, len(pairs))
    task = GeneratorTask(network.to(run.device), tokenizer, pairs, train.batch_size, run.seed)
    share *= max(0.0, 1 - _EXPORT_SECONDS / max(1.0, run.seconds_left()))
    session = run.session(run.model.with_name(label), train, math.inf, share)  # `schedule` has limited the epochs.
    curve = loop.train(task, train, run.seed, _seldom(session))
    with whole_folder(folder) as draft:
        save(network, tokenizer, draft)
    return curve


def first_round(run: Run) -> None:
    settings, pairs = run.settings(Seq2SeqSettings), load_pairs(run.path(FIRST_PAIRS))
    share = 0.65 if settings.back_translation else 1
    run.save_curve(run.name, _fine_tune(run, settings, pairs, run.path(FIRST_ROUND), run.name, share))


def finish(run: Run) -> None:
    """Where there is back-translation, learn from the first round's best rewrites. Then export."""
    settings, weights = run.settings(Seq2SeqSettings), run.path(FIRST_ROUND)
    description = Description(corpus=run.text.info, lowercase=is_lowercase(run), decoding=settings.decoding)
    with create_model_folder(run.model, KIND, description) as draft, TemporaryDirectory() as scratch:
        shutil.copytree(run.path(CRITIC), draft / "critic")
        export(weights, draft / "generator")
        own = _back_translate(run, description, draft) if settings.back_translation else []
        if own:
            base = settings.base.model_copy(update={"model": str(weights), "revision": None})
            again = settings.model_copy(update={"base": base, "epochs": 1})
            _fine_tune(run, again, own, Path(scratch, "weights"), "second round")
            export(Path(scratch, "weights"), draft / "generator")
        save_pairs([*load_pairs(run.path(FIRST_PAIRS)), *own], run.path("{dir}/learnt/{name}.jsonl"))


def _back_translate(run: Run, description: Description, folder: Path) -> list[Pair]:
    device = run.device.type
    model = Seq2SeqModel(description, Generator(folder / "generator", device), Critic(folder / "critic", device))
    directions, pairs = list(permutations(run.text.info.styles, 2)), []
    settings, rng = run.settings(Seq2SeqSettings), random.Random(-run.seed - 1)
    wanted = settings.back_translation // len(directions)
    for style, to in directions if wanted else ():
        lines = distinct(run, run.text.train[style], wanted, rng)
        lines = lines[
            : run.affordable(len(lines), 0, 0.3 / len(directions), partial(seconds_each, model.choose, lines, to))
        ]
        pairs += [
            Pair(line, choice.text, style, to)
            for line, choice in zip(lines, model.choose(lines, to), strict=True)
            if choice.text and choice.confidence >= settings.pairs.style
        ]
    return filtered(run, pairs, model.critic, "the first round") if len(pairs) >= FEWEST else []
