"""Teaching one network to label a sentence's style and to rewrite it."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from restyle.methods.compact.engine import END, MOST_TOKENS, PAD, SPECIAL, START, request, spell
from restyle.methods.compact.settings import CompactSettings
from restyle.methods.compact.shrinking import shrink
from restyle.nn import loop
from restyle.nn.batching import LengthBatches, pad, to_device
from restyle.nn.devices import device_of, reseed
from restyle.nn.pretrained import half_precision, open_generator, remove_dropout
from restyle.store.pairs import Pair

_START, _PAD, _END = map(SPECIAL.index, (START, PAD, END))
_MOST_DEV = 256


class Example(NamedTuple):
    text: str
    label: str
    """Its style, or the name of a class that is no style."""
    to: str
    rewrite: str | None = None
    """None where only the label is taught."""


def examples_of(pairs: Iterable[Pair]) -> Iterator[Example]:
    """Each pair, and its target as a sentence that needs no change."""
    for source, target, style, to in pairs:
        yield from (Example(source, style, to, target), Example(target, to, to))


class CompactNetwork(nn.Module):
    def __init__(self, bart: Any, labels: int) -> None:
        super().__init__()
        self.bart, self.head = bart, nn.Linear(bart.config.d_model, labels, bias=False)
        nn.init.zeros_(self.head.weight)

    def forward(self, requests: Tensor, rewrites: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """Logits of the labels, [batch, labels], and of each next token of `rewrites`, [its rows, length, tokens].

        `rewrites` starts with END and START, and is for the first rows of `requests`. The others take one step.
        """
        model, real = self.bart.model, requests != _PAD
        written = 0 if rewrites is None else len(rewrites)
        with half_precision(requests.device):
            memory = model.encoder(input_ids=requests, attention_mask=real).last_hidden_state
            parts = (slice(written), rewrites), (slice(written, None), torch.full_like(requests[written:, :1], _END))
            states = [
                model.decoder(
                    input_ids=tokens,
                    encoder_hidden_states=memory[rows],
                    encoder_attention_mask=real[rows],
                    use_cache=False,
                ).last_hidden_state
                for rows, tokens in parts
                if tokens is not None and len(tokens)
            ]
            labels = self.head(torch.cat([state[:, 0] for state in states])).float()
            return labels, self.bart.lm_head(states[0][:, 1:].contiguous()).float() if written else None


class Row(NamedTuple):
    request: list[int]
    label: int
    rewrite: list[int]


class CompactTask:
    def __init__(self, network: CompactNetwork, rows: list[Row], batch_size: int, seed: int) -> None:
        rows, held = random.Random(seed).sample(rows, len(rows)), min(_MOST_DEV, len(rows) // 20)
        self.network, self.rows, self.dev = network, rows[held:], rows[:held] or rows
        self.batches = LengthBatches([len(row.request) for row in self.rows], batch_size, seed)
        self._tokens = batch_size * sum(len(row.rewrite) for row in rows) / len(rows)
        """In an average batch. Dividing by this gives a token the same weight in a short sentence as in a long one."""

    def losses(self, step: int) -> dict[str, Tensor]:
        return self._losses([self.rows[row] for row in self.batches[step]])

    def evaluate(self) -> dict[str, float]:
        ranked, totals = sorted(self.dev, key=lambda row: len(row.request)), {"label": 0.0, "rewrite": 0.0}
        for first in (starts := range(0, len(ranked), 32)):
            for name, loss in self._losses(ranked[first : first + 32]).items():
                totals[name] += loss.item() / len(starts)
        return {"score": -sum(totals.values()), **totals}

    def _losses(self, rows: list[Row]) -> dict[str, Tensor]:
        rows, device = sorted(rows, key=lambda row: not row.rewrite), device_of(self.network)
        written = [[_END, _START, *row.rewrite, _END] for row in rows if row.rewrite]
        rewrites = pad(written, device, _PAD) if written else None
        requests = pad([row.request for row in rows], device, _PAD)
        labels, tokens = self.network(requests, None if rewrites is None else rewrites[:, :-1])
        wanted = to_device(torch.tensor([row.label for row in rows]), device)
        losses = {"label": 0.5 * functional.cross_entropy(labels, wanted)}
        if rewrites is not None:
            total = functional.cross_entropy(
                tokens.flatten(0, 1), rewrites[:, 2:].flatten(), ignore_index=_PAD, reduction="sum"
            )
            losses["rewrite"] = total / self._tokens
        return losses


def prepare(
    examples: Sequence[Example], labels: int, settings: CompactSettings, seed: int, device: torch.device
) -> tuple[CompactNetwork, Tokenizer]:
    """The pretrained network, cut down to suit the examples."""
    reseed(device, seed)
    texts = _texts(examples)
    bart, whole = open_generator(settings.base, texts, "compact.base")
    tokenizer = shrink(bart, whole.backend_tokenizer, texts, settings.size)
    _freeze(bart, settings)
    return CompactNetwork(bart, labels).to(device), tokenizer


def encode(examples: Sequence[Example], labels: list[str], tokenizer: Tokenizer) -> list[Row]:
    texts, numbers = _texts(examples), tokenizer.get_vocab()
    tokens = dict(zip(texts, spell(tokenizer, texts), strict=True))
    return [
        Row(
            [numbers[token] for token in request(tokens[text], tokens[to])],
            labels.index(label),
            [numbers[token] for token in tokens[rewrite]] if rewrite else [],
        )
        for text, label, to, rewrite in examples
        if max(len(tokens[text]), len(tokens[rewrite or text])) <= MOST_TOKENS
    ]


def train(
    network: CompactNetwork, rows: list[Row], settings: CompactSettings, seed: int, session: loop.Session
) -> loop.Curve:
    task = CompactTask(network, rows, settings.train.batch_size, seed)
    steps = min(settings.train.steps, math.ceil(settings.epochs * len(task.rows) / settings.train.batch_size))
    shorter = {"steps": steps, "warmup_steps": min(settings.train.warmup_steps, steps // 4)}
    return loop.train(task, settings.train.model_copy(update=shorter), seed, session)


def _texts(examples: Sequence[Example]) -> list[str]:
    return list(dict.fromkeys(text for each in examples for text in (each.text, each.rewrite, each.to) if text))


def _freeze(bart: Any, settings: CompactSettings) -> None:
    """Dropout goes too: it is slow on a CPU, and an example is seen only once or twice."""
    encoder = bart.model.encoder
    if settings.frozen_layers:
        for part in (encoder.embed_positions, encoder.layernorm_embedding, encoder.layers[: settings.frozen_layers]):
            part.requires_grad_(False)
    bart.model.shared.requires_grad_(not settings.base.model)
    remove_dropout(bart)
