"""Training the critic, which says of a sentence which style it has throughout, and whether it reads naturally."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.core.storage import whole_folder
from restyle.data.corpus import load_pairs
from restyle.methods.run import Run
from restyle.methods.seq2seq.damage import damaged
from restyle.methods.seq2seq.method import CRITIC, PEOPLE
from restyle.methods.seq2seq.pairs import distinct
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.nn import loop
from restyle.nn.batching import LengthBatches, pad, to_device
from restyle.nn.critic import CRITIC_TOKENS
from restyle.nn.devices import device_of, half_precision, reseed
from restyle.nn.pretrained import encode, export, open_encoder

_DEV_SENTENCES = 128
_CHECKPOINT_GAP = 5
"""This multiplies `runtime.checkpoint_seconds`, since a checkpoint of the critic is about a gigabyte."""


class Sample(NamedTuple):
    text: str
    styles: tuple[int, ...]
    """It should get an equal share of each. With none, its style is not taught."""
    natural: bool | None


def draw_samples(styles: Sequence[Sequence[str]], count: int, rng: random.Random) -> list[Sample]:
    """Draw real sentences, two run together, and sentences with one word out of place.

    A classifier of whole sentences passes a rewrite that turns one clause and leaves another. Sentences of two styles
    run together teach it not to, and those of one style keep the join from being the sign.
    """
    samples = []
    for _ in range(count):
        first, second = rng.randrange(len(styles)), rng.randrange(len(styles))
        text, other, kind = rng.choice(styles[first]), rng.choice(styles[second]), rng.random()
        if kind < 0.5:
            samples.append(Sample(text, (first,), True))
        elif kind < 0.7:
            samples.append(Sample(f"{text.rstrip('.!?。！？ ')}, {other}", (first, second), None))
        elif (broken := damaged(text, other, rng)) != text:
            samples.append(Sample(broken, (), False))
    return samples


class CriticNetwork(nn.Module):
    def __init__(self, encoder: Any, styles: int) -> None:
        super().__init__()
        self.encoder, self.head = encoder, nn.Linear(encoder.config.hidden_size, styles + 1)

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        """Return [batch, styles + 1], with a logit for each style, and last for reading naturally."""
        with half_precision(tokens.device):
            states = self.encoder(input_ids=tokens, attention_mask=real).last_hidden_state
        return self.head((states.float() * real[..., None]).sum(1) / real.sum(1, keepdim=True))


class CriticTask:
    def __init__(
        self, network: CriticNetwork, tokenizer: Any, train: list[Sample], dev: list[Sample], batch_size: int, seed: int
    ) -> None:
        self.network, self.tokenizer, self.samples, self.dev = network, tokenizer, train, dev[:_DEV_SENTENCES]
        rows = encode(tokenizer, [sample.text for sample in train], CRITIC_TOKENS)
        self.batches = LengthBatches(list(map(len, rows)), batch_size, seed)

    def losses(self, step: int) -> dict[str, Tensor]:
        return self._losses([self.samples[row] for row in self.batches[step]])

    def evaluate(self) -> dict[str, float]:
        ranked = sorted(self.dev, key=lambda sample: len(sample.text))
        batches = [self._losses(ranked[first : first + 16]) for first in range(0, len(ranked), 16)]
        losses = {name: fmean(batch[name].item() for batch in batches) for name in batches[0]}
        return {"score": -sum(losses.values()), **losses}

    def _losses(self, samples: list[Sample]) -> dict[str, Tensor]:
        device, padding = device_of(self.network), self.tokenizer.pad_token_id
        tokens = pad(encode(self.tokenizer, [sample.text for sample in samples], CRITIC_TOKENS), device, padding)
        logits, styles = self.network(tokens, (tokens != padding).long()), range(self.network.head.out_features - 1)
        rows = [
            [*(own.count(style) / max(1, len(own)) for style in styles), bool(natural), natural is not None]
            for _, own, natural in samples
        ]
        targets = to_device(torch.tensor(rows), device)
        return {
            "style": functional.cross_entropy(logits[:, :-1], targets[:, :-2]),
            "natural": functional.binary_cross_entropy_with_logits(logits[:, -1], targets[:, -2], targets[:, -1]),
        }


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
    seldom = replace(session, checkpoint_seconds=_CHECKPOINT_GAP * session.checkpoint_seconds)
    curve = loop.train(task, settings.train, run.seed, seldom)
    with whole_folder(run.path(CRITIC)) as draft:
        export(network.encoder, tokenizer, draft)
        head = torch.cat([network.head.weight, network.head.bias[:, None]], 1)
        np.save(draft / "head.npy", head.detach().cpu().numpy())
    run.save_curve(f"critic-{run.name}", curve)
