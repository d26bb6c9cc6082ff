"""Fine-tuning the generator on pairs."""

import math
import random
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from restyle.methods.seq2seq.engines import MOST_TOKENS, prompt
from restyle.methods.seq2seq.networks import encode, half_precision
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.nn.batching import LengthBatches, pad
from restyle.nn.devices import device_of
from restyle.nn.settings import TrainSettings
from restyle.store.pairs import Pair

_IGNORED = -100
_MOST_DEV_PAIRS = 128


def schedule(settings: Seq2SeqSettings, pairs: int) -> TrainSettings:
    """The loop's settings, shortened to `epochs` over so many pairs."""
    steps = min(settings.train.steps, math.ceil(settings.epochs * pairs / settings.train.batch_size))
    return settings.train.model_copy(
        update={"steps": steps, "warmup_steps": min(settings.train.warmup_steps, steps // 4)}
    )


class GeneratorTask:
    """A twentieth of the pairs choose the weights, by their loss. A pair and its reverse stay on one side."""

    def __init__(self, network: Any, tokenizer: Any, pairs: Sequence[Pair], batch_size: int, seed: int) -> None:
        self.network, self.tokenizer = network, tokenizer
        keys = sorted({min(pair[:2]) for pair in pairs})
        held = set(random.Random(seed).sample(keys, min(len(keys) // 20, _MOST_DEV_PAIRS // 2)))
        self.pairs = [pair for pair in pairs if min(pair[:2]) not in held]
        self.dev = ([pair for pair in pairs if min(pair[:2]) in held] or self.pairs)[:_MOST_DEV_PAIRS]
        self.batches = LengthBatches([len(pair.source) + len(pair.target) for pair in self.pairs], batch_size, seed)

    def losses(self, step: int) -> dict[str, Tensor]:
        return {"rewrite": self._loss([self.pairs[row] for row in self.batches[step]])}

    def evaluate(self) -> dict[str, float]:
        ranked = sorted(self.dev, key=lambda pair: len(pair.target))
        losses = [self._loss(ranked[first : first + 16]).item() for first in range(0, len(ranked), 16)]
        return {"score": -sum(losses) / len(losses)}

    def _loss(self, pairs: list[Pair]) -> Tensor:
        device, padding = device_of(self.network), self.tokenizer.pad_token_id
        sources = pad(
            encode(self.tokenizer, [prompt(pair.source, pair.to) for pair in pairs], MOST_TOKENS), device, padding
        )
        targets = pad(encode(self.tokenizer, [pair.target for pair in pairs], MOST_TOKENS), device, _IGNORED)
        with half_precision(device):
            return self.network(
                input_ids=sources, attention_mask=sources != padding, labels=targets, use_cache=False
            ).loss
