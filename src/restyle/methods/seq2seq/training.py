"""The steps that train the critic, fine-tune the generator on pairs, and make a model folder of the two."""

import math
import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.core.errors import RestyleError
from restyle.core.model_folder import create_model_folder
from restyle.core.storage import whole_folder
from restyle.data.corpus import Pair, load_pairs, save_pairs
from restyle.methods.run import Run, seconds_each
from restyle.methods.seq2seq.critic_training import CriticNetwork, CriticTask, draw_samples, export_critic
from restyle.methods.seq2seq.engines import MOST_TOKENS, Critic, Generator, prompt
from restyle.methods.seq2seq.method import CRITIC, FIRST_PAIRS, FIRST_ROUND, PEOPLE
from restyle.methods.seq2seq.model import KIND, Description, Seq2SeqModel
from restyle.methods.seq2seq.pairs import FEWEST, closest, distinct, filtered, is_lowercase, learns_from_a_model
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.nn import loop
from restyle.nn.batching import LengthBatches, pad
from restyle.nn.devices import device_of, half_precision, reseed
from restyle.nn.pretrained import encode, export, open_encoder, open_generator, save
from restyle.nn.settings import TrainSettings

_IGNORED = -100
_MOST_DEV_PAIRS = 64

TokenPair = tuple[list[int], list[int]]
"""The tokens of a source and of its target."""


def schedule(settings: Seq2SeqSettings, pairs: int) -> TrainSettings:
    """Return the loop's settings, shortened to `epochs` over so many pairs."""
    steps = min(settings.train.steps, math.ceil(settings.epochs * pairs / settings.train.batch_size))
    return settings.train.model_copy(
        update={"steps": steps, "warmup_steps": min(settings.train.warmup_steps, steps // 4)}
    )


class _Recorder(nn.Module):
    """A stand-in for the output layer, which keeps what that would have read."""

    def forward(self, states: Tensor) -> Tensor:
        self.states = states
        return states.new_zeros(())


class GeneratorTask:
    """A twentieth of the pairs choose the weights, by their loss. A pair and its reverse stay on one side.

    The softmax is over only the tokens that the pairs hold. The full output layer would be a fifth of the work.
    """

    def __init__(self, network: Any, tokenizer: Any, pairs: Sequence[Pair], batch_size: int, seed: int) -> None:
        self.network, self.padding = network, tokenizer.pad_token_id
        sources = encode(tokenizer, [prompt(pair.source, pair.to) for pair in pairs], MOST_TOKENS)
        targets = encode(tokenizer, [pair.target for pair in pairs], MOST_TOKENS)
        keys = sorted({min(pair[:2]) for pair in pairs})
        held = set(random.Random(seed).sample(keys, min(len(keys) // 20, _MOST_DEV_PAIRS // 2)))
        self.rows, dev = list[TokenPair](), list[TokenPair]()
        for pair, source, target in zip(pairs, sources, targets, strict=True):
            if tokenizer.unk_token_id not in target:  # It may never write that token, so it would learn to guess.
                (dev if min(pair[:2]) in held else self.rows).append((source, target))
        if not self.rows:
            raise RestyleError("The network of seq2seq.base cannot spell this text. Name one that knows its script.")
        self.dev = sorted((dev or self.rows)[:_MOST_DEV_PAIRS], key=_length)
        self.batches = LengthBatches(list(map(_length, self.rows)), batch_size, seed)
        self.tokens = torch.tensor(sorted({*chain(*sources, *targets)}), device=device_of(network))

    def losses(self, step: int) -> dict[str, Tensor]:
        return {"rewrite": self._loss([self.rows[row] for row in self.batches[step]])}

    def evaluate(self) -> dict[str, float]:
        losses = [self._loss(self.dev[first : first + 16]).item() for first in range(0, len(self.dev), 16)]
        return {"score": -sum(losses) / len(losses)}

    def _loss(self, rows: list[TokenPair]) -> Tensor:
        network, device = self.network, device_of(self.network)
        sources = pad([source for source, _ in rows], device, self.padding)
        targets = pad([target for _, target in rows], device, _IGNORED)
        written = network.prepare_decoder_input_ids_from_labels(labels=targets)
        output, recorder = network.get_output_embeddings(), _Recorder()
        with half_precision(device):
            network.set_output_embeddings(recorder)
            try:
                network(sources, attention_mask=sources != self.padding, decoder_input_ids=written, use_cache=False)
            finally:
                network.set_output_embeddings(output)
            logits = recorder.states @ output.weight[self.tokens].T
        if (bias := getattr(network, "final_logits_bias", None)) is not None:
            logits = logits + bias[:, self.tokens]
        wanted = torch.searchsorted(self.tokens, targets).where(targets != _IGNORED, _IGNORED)
        return functional.cross_entropy(logits.float().flatten(0, 1), wanted.flatten(), ignore_index=_IGNORED)


def _length(row: TokenPair) -> int:
    """Return a sorting key by which a batch pads its targets little, and then its sources."""
    return len(row[1]) * MOST_TOKENS + len(row[0])


_CHECKPOINT_GAP = 5
"""This multiplies `runtime.checkpoint_seconds`, since a checkpoint of such a network is about a gigabyte."""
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
    session = run.session("critic", settings.train, 6, 0.8)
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
    session = run.session(label, train, math.inf, share)  # `schedule` has limited the epochs.
    curve = loop.train(task, train, run.seed, _seldom(session))
    with whole_folder(folder) as draft:
        save(network, tokenizer, draft)
    return curve


def first_round(run: Run) -> None:
    settings, pairs = run.settings(Seq2SeqSettings), load_pairs(run.path(FIRST_PAIRS))
    share = 0.65 if settings.back_translation else 1
    run.save_curve(run.name, _fine_tune(run, settings, pairs, run.path(FIRST_ROUND), run.name, share))


def finish(run: Run) -> None:
    """Learn from the first round's best rewrites, where there is back-translation. Then export."""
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
