"""Training the critic, which says of a sentence which style it has throughout, and whether it reads naturally."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.methods.seq2seq.engines import CRITIC_TOKENS
from restyle.nn.batching import LengthBatches, pad, to_device
from restyle.nn.devices import device_of, half_precision
from restyle.nn.pretrained import encode, export, save

_DEV_SENTENCES = 128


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
        elif (broken := _damage(text, other, rng)) != text:
            samples.append(Sample(broken, (), False))
    return samples


def _damage(text: str, other: str, rng: random.Random) -> str:
    """Replace a word with one of the other text, or insert one, or drop one. Without spaces, a character is a word."""
    space = " " if " " in text or text.isascii() else ""
    words, spare = (line.split() if space else list(line) for line in (text, other))
    place, word = rng.randrange(len(words)), rng.choice(spare).strip(".,!?") or rng.choice(words)
    ending = words[place][len(words[place].rstrip(".,!?")) :]
    words[place : place + 1] = rng.choice([[word + ending], [word + ending], [word, words[place]], []])
    return space.join(words) or text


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


def export_critic(network: CriticNetwork, tokenizer: Any, folder: Path) -> None:
    with TemporaryDirectory() as saved:
        save(network.encoder, tokenizer, Path(saved))
        export(Path(saved), folder)
    head = torch.cat([network.head.weight, network.head.bias[:, None]], 1)
    np.save(folder / "head.npy", head.detach().cpu().numpy())
