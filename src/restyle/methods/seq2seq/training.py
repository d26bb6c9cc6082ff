"""The steps that make a model folder: by teaching pairs to an adapter, or from the default model as it is."""

import math
import random
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.core.model_folder import DEFAULT_MODEL, create_model_folder, read_description
from restyle.core.terminal import tell
from restyle.data.corpus import Pair, load_pairs, save_pairs, with_opposites
from restyle.methods.adapter.merging import merge, require_mergeable
from restyle.methods.adapter.model import KIND, Description
from restyle.methods.adapter.network import AdaptedNetwork
from restyle.methods.adapter.preparing import NETWORK
from restyle.methods.adapter.prompts import MOST_TOKENS, Tokens
from restyle.methods.adapter.training import Lesson, smooth, teach
from restyle.methods.adapter.weights import ADAPTER, Matrices, read_adapter
from restyle.methods.confidence import length_weights
from restyle.methods.decoding import Decoding
from restyle.methods.run import Run
from restyle.methods.seq2seq.lessons import can_write, lessons_of
from restyle.methods.seq2seq.method import CHOSEN, LEARNT
from restyle.methods.seq2seq.pairs import closest, distinct, is_lowercase, learns_from_a_model, readable_pairs
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.nn.devices import reseed
from restyle.nn.hub import opening
from restyle.text.tokens import is_latin

_RANK = 16
"""The default model has this rank too."""
_MOST_DEV = 24
_LEAST_WRITABLE = 0.7
_EXPORT = 6
"""Saving and trying a model takes about this many times as long as opening its network did."""


def train_adapter(run: Run) -> None:
    settings = run.settings(Seq2SeqSettings)
    with opening(settings.base, "seq2seq.base") as base:
        require_mergeable(base)
    tokens = Tokens(base)
    pairs = _pairs(run, settings, tokens)
    matrices = _taught(run, settings, base, *_lessons(run, pairs, tokens))
    description = Description(corpus=run.text.info, base=None, decoding=_suited(settings.decoding, pairs))
    with create_model_folder(run.model, KIND, description) as draft:
        (draft / NETWORK).mkdir()
        merge(base, matrices, draft / NETWORK)
    save_pairs(pairs, run.path(LEARNT))


def _suited(decoding: Decoding, pairs: Sequence[Pair]) -> Decoding:
    """Add what the pairs show of their script and of each style's length. The user's own settings stand."""
    changed = [pair for pair in pairs if pair.source != pair.target]
    styles = {
        to: length_weights([pair[:2] for pair in changed if pair.to == to])
        for to in sorted({pair.to for pair in changed})
    }
    calibration = decoding.calibration.model_copy(update={"styles": styles | decoding.calibration.styles})
    other_scripts = decoding.other_scripts or not is_latin(" ".join(pair.source for pair in pairs))
    return decoding.model_copy(update={"calibration": calibration, "other_scripts": other_scripts})


def _pairs(run: Run, settings: Seq2SeqSettings, tokens: Tokens) -> list[Pair]:
    """Return as many pairs as the steps have room for, in every direction that dev asks for."""
    path = run.path(CHOSEN) if run.path(CHOSEN).exists() else run.path("{pairs}")
    given = readable_pairs(run, list(dict.fromkeys(load_pairs(path))))
    # Where dev is only ever rewritten one way, as from toxic to neutral, the way back is not learnt.
    wanted = {(each.style, each.to) for each in run.text.dev_examples} | {(pair.style, pair.to) for pair in given}
    pairs, room = [pair for pair in with_opposites(given) if pair[2:] in wanted], settings.room
    pairs = pairs if learns_from_a_model(run) else closest(pairs, room)
    pairs = random.Random(run.seed).sample(pairs, min(room, len(pairs)))
    writable = [pair for pair in pairs if can_write(tokens, pair)]
    if len(writable) < len(pairs):
        fault = (
            f"{len(pairs) - len(writable):,} of {len(pairs):,} rewrites have over {MOST_TOKENS} tokens, or bring in a "
            f"letter that {settings.base.model} cannot write."
        )
        if len(writable) < _LEAST_WRITABLE * len(pairs):
            advice = "Give a sentence in each pair, or name a network that knows the script as seq2seq.base"
            raise RestyleError(f"{fault} {advice}, or use the variant edit.")
        tell(f"{fault} They are left out.")
    return writable


def _lessons(run: Run, pairs: Sequence[Pair], tokens: Tokens) -> tuple[list[Lesson], list[Lesson]]:
    """Return the lessons to train on, and those that choose the weights. A pair and its reverse stay on one side."""
    rng, keys = random.Random(run.seed), sorted({min(pair[:2]) for pair in pairs})
    held = set(rng.sample(keys, min(len(keys) // 20, _MOST_DEV)))
    lines = {style: distinct(run, own, len(pairs), rng) for style, own in run.text.train.items()}
    train, dev = (
        list(lessons_of(own, lines, tokens, rng, lowercase=is_lowercase(run)))
        for own in ([pair for pair in pairs if (min(pair[:2]) in held) == is_held] for is_held in (False, True))
    )
    return train, dev or train[:_MOST_DEV]


def _taught(run: Run, settings: Seq2SeqSettings, base: Path, lessons: list[Lesson], dev: list[Lesson]) -> Matrices:
    started = time.monotonic()
    reseed(run.device, run.seed)
    with opening(settings.base, "seq2seq.base"):
        network = AdaptedNetwork(base, _RANK, run.device)
    if settings.from_default and settings.base == _default().base:
        network.start_from(read_adapter(DEFAULT_MODEL / ADAPTER))
    smooth(network, lessons)
    steps = min(settings.train.steps, math.ceil(settings.epochs * len(lessons) / settings.train.batch_size))
    train = settings.train.model_copy(
        update={"steps": steps, "warmup_steps": min(settings.train.warmup_steps, steps // 4)}
    )
    share = max(0.0, 1 - _EXPORT * (time.monotonic() - started) / max(1.0, run.seconds_left()))
    run.save_curve(
        run.name, teach(network, lessons, dev, train, run.seed, run.session(run.name, train, math.inf, share))
    )
    return network.matrices()


def _default() -> Description:
    return read_description(DEFAULT_MODEL, KIND, Description)


def take_default(run: Run) -> None:
    """Make the default model a model of this corpus, so that it is scored as the others are."""
    default = _default()
    if unknown := sorted({each.to for each in run.text.dev_examples} - set(default.corpus.styles)):
        raise RestyleError(f"The default model has no style '{unknown[0]}'. Give {run.variant} pairs to learn it from.")
    with create_model_folder(run.model, KIND, default.model_copy(update={"corpus": run.text.info})) as draft:
        shutil.copyfile(DEFAULT_MODEL / ADAPTER, draft / ADAPTER)
