"""From a corpus and a teacher's pairs to a model folder."""

import math
import random
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, permutations
from pathlib import Path
from tempfile import TemporaryDirectory

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.methods.seq2seq.critic_training import CriticNetwork, CriticTask, draw_samples, export_critic
from restyle.methods.seq2seq.engines import Critic, Generator, prompt
from restyle.methods.seq2seq.method import CRITIC, FIRST_PAIRS, FIRST_ROUND
from restyle.methods.seq2seq.model import KIND, Description, Seq2SeqModel
from restyle.methods.seq2seq.networks import export, open_encoder, open_generator, save
from restyle.methods.seq2seq.pairs import filter_pairs
from restyle.methods.seq2seq.settings import Base, Seq2SeqSettings
from restyle.methods.seq2seq.text import readable
from restyle.methods.seq2seq.training import GeneratorTask, schedule
from restyle.nn import loop
from restyle.nn.devices import reseed
from restyle.steps.run import Run, seconds_each
from restyle.store.atomic import whole_folder
from restyle.store.model_folder import create_model_folder
from restyle.store.pairs import Pair, load_pairs, save_pairs, with_opposites

_FEWEST = 200
"""Rewrites to consider, however little time there is."""
_CHECKPOINT_GAP = 5
"""Times `runtime.checkpoint_seconds`, since a checkpoint of such a network is over a gigabyte."""


def _lowercase(run: Run) -> bool:
    if (chosen := run.settings(Seq2SeqSettings).lowercase) != "auto":
        return chosen is True
    lines = list(chain(*run.text.train.values()))
    return 100 * sum(line != line.lower() for line in lines) < len(lines) and any(
        line != line.upper() for line in lines
    )


def _readable(run: Run, texts: Iterable[str]) -> list[str]:
    lowercase = _lowercase(run)
    return [readable(text, run.text.info.tokenizer, lowercase) for text in texts]


def _distinct(run: Run, lines: Sequence[str], count: int, rng: random.Random) -> list[str]:
    lines = list(dict.fromkeys(lines))
    return _readable(run, rng.sample(lines, min(count, len(lines))))


def train_critic(run: Run) -> None:
    settings, rng, text = run.settings(Seq2SeqSettings).critic, random.Random(run.seed), run.text
    count = settings.train.steps * settings.train.batch_size
    train, dev = (
        [_distinct(run, split[style], count, rng) for style in text.info.styles] for split in (text.train, text.dev)
    )
    reseed(run.device, run.seed)
    encoder, tokenizer = open_encoder(settings.base, chain(*train))
    network = CriticNetwork(encoder, len(train)).to(run.device)
    samples = draw_samples(train, count, rng), draw_samples(dev, 1000, rng)
    task = CriticTask(network, tokenizer, *samples, settings.train.batch_size, run.seed)
    session = run.session(run.model.with_name("critic"), settings.train, 6)
    curve = loop.train(task, settings.train, run.seed, _seldom(session))
    with whole_folder(run.path(CRITIC)) as draft:
        export_critic(network, tokenizer, draft)
    run.save_curve(f"critic-{run.name}", curve)


def _taught_by_a_model(run: Run) -> bool:
    return run.params.has_variant(run.params.value(f"variants.{run.variant}.teacher"))


def choose_pairs(run: Run) -> None:
    """A model's rewrites must pass the critic. Those of a file are people's, or have been read by one."""
    settings, found = run.settings(Seq2SeqSettings).pairs, load_pairs(run.path("{pairs}"))
    by_model = _taught_by_a_model(run)
    filtered = by_model and not run.rehearsal
    found = [pair for pair in dict.fromkeys(found) if pair.source != pair.target or not filtered]
    if by_model:
        critic = Critic(run.path(CRITIC), run.device.type)
        count = run.affordable(
            min(settings.sentences, len(found)),
            _FEWEST,
            0.5,
            lambda: seconds_each(critic.judge, [pair.source for pair in found]),
        )
        found = random.Random(run.seed).sample(found, count)
    sides = (_readable(run, (pair[side] for pair in found)) for side in (0, 1))
    found = [pair._replace(source=source, target=target) for pair, source, target in zip(found, *sides, strict=True)]
    if filtered:
        found = _filtered(run, found, critic)
    if not found:
        raise RestyleError(
            "None of the teacher's rewrites passed the critic, so there is nothing to learn. Give it pairs, or more "
            "text, or lower seq2seq.pairs.style."
        )
    save_pairs(with_opposites(found), run.path(FIRST_PAIRS))


def _filtered(run: Run, pairs: list[Pair], critic: Critic) -> list[Pair]:
    kept, counts = filter_pairs(pairs, critic, run.text.info.styles, run.settings(Seq2SeqSettings).pairs)
    tell(f"Of {len(pairs):,} rewrites: {', '.join(f'{count:,} {fate}' for fate, count in counts.most_common())}.")
    return kept


def _seldom(session: loop.Session) -> loop.Session:
    return replace(session, checkpoint_seconds=_CHECKPOINT_GAP * session.checkpoint_seconds)


def _fine_tune(run: Run, settings: Seq2SeqSettings, pairs: list[Pair], folder: Path, label: str) -> loop.Curve:
    reseed(run.device, run.seed)
    network, tokenizer = open_generator(settings.base, (prompt(pair.source, pair.to) for pair in pairs))
    train = schedule(settings, len(pairs))
    task = GeneratorTask(network.to(run.device), tokenizer, pairs, train.batch_size, run.seed)
    # `schedule` has limited the epochs, and some time must be left to save and export.
    curve = loop.train(task, train, run.seed, _seldom(run.session(run.model.with_name(label), train, math.inf, 0.9)))
    with whole_folder(folder) as draft:
        save(network, tokenizer, draft)
    return curve


def first_round(run: Run) -> None:
    settings, pairs = run.settings(Seq2SeqSettings), load_pairs(run.path(FIRST_PAIRS))
    run.save_curve(run.name, _fine_tune(run, settings, pairs, run.path(FIRST_ROUND), run.name))


def finish(run: Run) -> None:
    """Where there is back-translation, learn from the first round's best rewrites. Then export."""
    settings, weights = run.settings(Seq2SeqSettings), run.path(FIRST_ROUND)
    description = Description(corpus=run.text.info, lowercase=_lowercase(run), decoding=settings.decoding)
    with create_model_folder(run.model, KIND, description) as draft, TemporaryDirectory() as scratch:
        shutil.copytree(run.path(CRITIC), draft / "critic")
        export(weights, draft / "generator")
        own = _back_translate(
            run,
            Seq2SeqModel(
                description, Generator(draft / "generator", run.device.type), Critic(draft / "critic", run.device.type)
            ),
        )
        if own:
            again = settings.model_copy(update={"base": Base(model=str(weights), revision=None), "epochs": 1})
            _fine_tune(run, again, own, Path(scratch, "weights"), "second round")
            export(Path(scratch, "weights"), draft / "generator")
        save_pairs([*load_pairs(run.path(FIRST_PAIRS)), *own], run.path("{dir}/learnt/{name}.jsonl"))


def _back_translate(run: Run, model: Seq2SeqModel) -> list[Pair]:
    directions, pairs = list(permutations(run.text.info.styles, 2)), []
    settings, rng = run.settings(Seq2SeqSettings), random.Random(-run.seed - 1)
    wanted = settings.back_translation // len(directions)
    for style, to in directions if wanted and _taught_by_a_model(run) else ():
        lines = _distinct(run, run.text.train[style], wanted, rng)
        lines = lines[
            : run.affordable(len(lines), 0, 0.3 / len(directions), partial(seconds_each, model.choose, lines, to))
        ]
        pairs += [
            Pair(line, choice.text, style, to)
            for line, choice in zip(lines, model.choose(lines, to), strict=True)
            if choice.text and choice.confidence >= settings.pairs.style
        ]
    return _filtered(run, pairs, model.critic) if len(pairs) >= _FEWEST else []
