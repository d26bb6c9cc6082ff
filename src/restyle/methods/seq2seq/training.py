"""Fine-tuning the generator on pairs."""

import math
import random
from collections.abc import Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from restyle.core.errors import RestyleError
from restyle.methods.seq2seq.engines import MOST_TOKENS, prompt
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.nn.batching import LengthBatches, pad
from restyle.nn.devices import device_of
from restyle.nn.pretrained import encode, half_precision
from restyle.nn.settings import TrainSettings
from restyle.store.pairs import Pair

_IGNORED = -100
_MOST_DEV_PAIRS = 64

Row = tuple[list[int], list[int]]
"""The tokens of a source and of its target."""


def schedule(settings: Seq2SeqSettings, pairs: int) -> TrainSettings:
    """The loop's settings, shortened to `epochs` over so many pairs."""
    steps = min(settings.train.steps, math.ceil(settings.epochs * pairs / settings.train.batch_size))
    return settings.train.model_copy(
        update={"steps": steps, "warmup_steps": min(settings.train.warmup_steps, steps // 4)}
    )


class _Recorder(nn.Module):
    """Stands in for the output layer, and keeps what that would have read."""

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
        self.rows, dev = list[Row](), list[Row]()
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

    def _loss(self, rows: list[Row]) -> Tensor:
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


def _length(row: Row) -> int:
    """In order of this, a batch pads its targets little and then its sources."""
    return len(row[1]) * MOST_TOKENS + len(row[0])
