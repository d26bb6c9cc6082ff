"""Cutting a pretrained BART down, and teaching it both to label a sentence's style and to rewrite it."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from restyle.core.errors import RestyleError
from restyle.data.corpus import Pair
from restyle.methods.compact.engine import END, MOST_TOKENS, PAD, POSITIONS, SPECIAL, START, request, tokenize
from restyle.methods.compact.settings import CompactSettings, Size
from restyle.nn import loop
from restyle.nn.batching import LengthBatches, pad, to_device
from restyle.nn.devices import device_of, half_precision, reseed
from restyle.nn.pretrained import open_generator, remove_dropout


def shrink(network: Any, tokenizer: Tokenizer, texts: Sequence[str], size: Size) -> Tokenizer:
    """Change `network` in place, and return its new tokeniser."""
    if network.config.model_type != "bart":
        raise RestyleError(f"compact.base must be a BART network, and this is {network.config.model_type}.")
    encoder, decoder = network.model.encoder, network.model.decoder
    if max(size.decoder_layers) >= len(decoder.layers):
        raise RestyleError(f"compact.size.decoder_layers must be below {len(decoder.layers)}, the layers that it has.")
    decoder.layers = nn.ModuleList(decoder.layers[layer] for layer in size.decoder_layers)
    smaller, rows = fewer_tokens(tokenizer, texts, size.vocabulary)
    embeddings = nn.Parameter(network.model.shared.weight.detach()[rows], requires_grad=False)
    for module in (network.model.shared, encoder.embed_tokens, decoder.embed_tokens, network.lm_head):
        module.weight = embeddings
    for half in (encoder, decoder):
        positions = half.embed_positions
        positions.weight = nn.Parameter(positions.weight.detach()[: POSITIONS + positions.offset].clone())
    network.config.decoder_layers, network.config.vocab_size = len(decoder.layers), len(rows)
    return smaller


def fewer_tokens(tokenizer: Tokenizer, texts: Sequence[str], size: int) -> tuple[Tokenizer, list[int]]:
    """Cut a byte-level tokeniser to about `size` tokens that still spell any text. Return their old numbers too.

    Tokens that `texts` use more than once come first, and then the rest in their order, which is by frequency.
    """
    state = json.loads(tokenizer.to_str())
    numbers, merges = state["model"]["vocab"], state["model"]["merges"]
    halves = {first + second: (first, second) for first, second in merges}

    def with_parts(token: str) -> Iterator[str]:
        yield token
        for half in halves.get(token, ()):
            yield from with_parts(half)

    uses = Counter(token for row in tokenizer.encode_batch([f" {text}" for text in texts]) for token in row.tokens)
    kept = {*SPECIAL, *(token for token in numbers if len(token) == 1)}
    for token in sorted(numbers, key=lambda token: (-uses[token] * (uses[token] > 1), numbers[token])):
        if len(kept) >= size:
            break
        kept.update(with_parts(token))
    tokens = sorted(kept, key=numbers.__getitem__)
    state["model"] |= {
        "vocab": {token: number for number, token in enumerate(tokens)},
        "merges": [merge for merge in merges if kept.issuperset([*merge, "".join(merge)])],
    }
    # With no special tokens, a user's "</s>" is text.
    state |= {"added_tokens": [], "post_processor": None, "truncation": None, "padding": None}
    return Tokenizer.from_str(json.dumps(state)), [numbers[token] for token in tokens]


_START, _PAD, _END = map(SPECIAL.index, (START, PAD, END))
_MOST_DEV = 256


class TrainingExample(NamedTuple):
    text: str
    label: str
    """Its style, or the name of a class that is no style."""
    to: str
    rewrite: str | None = None
    """None where only the label is taught."""


def examples_of(pairs: Iterable[Pair]) -> Iterator[TrainingExample]:
    """Yield each pair, and its target as a sentence that needs no change."""
    for source, target, style, to in pairs:
        yield from (TrainingExample(source, style, to, target), TrainingExample(target, to, to))


class CompactNetwork(nn.Module):
    def __init__(self, bart: Any, labels: int) -> None:
        super().__init__()
        self.bart, self.head = bart, nn.Linear(bart.config.d_model, labels, bias=False)
        nn.init.zeros_(self.head.weight)

    def forward(self, requests: Tensor, rewrites: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """Return logits of the labels, [batch, labels], and of each next token of `rewrites`, [rows, length, tokens].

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


class EncodedExample(NamedTuple):
    request: list[int]
    label: int
    rewrite: list[int]


class CompactTask:
    def __init__(self, network: CompactNetwork, rows: list[EncodedExample], batch_size: int, seed: int) -> None:
        rows, held = random.Random(seed).sample(rows, len(rows)), min(_MOST_DEV, len(rows) // 20)
        self.network, self.rows, self.dev = network, rows[held:], rows[:held] or rows
        self.batches = LengthBatches([len(row.request) for row in self.rows], batch_size, seed)
        self._tokens = batch_size * sum(len(row.rewrite) for row in rows) / len(rows)
        """An average batch has this many. Dividing by it weighs a token the same in short and long sentences."""

    def losses(self, step: int) -> dict[str, Tensor]:
        return self._losses([self.rows[row] for row in self.batches[step]])

    def evaluate(self) -> dict[str, float]:
        ranked, totals = sorted(self.dev, key=lambda row: len(row.request)), {"label": 0.0, "rewrite": 0.0}
        for first in (starts := range(0, len(ranked), 32)):
            for name, loss in self._losses(ranked[first : first + 32]).items():
                totals[name] += loss.item() / len(starts)
        return {"score": -sum(totals.values()), **totals}

    def _losses(self, rows: list[EncodedExample]) -> dict[str, Tensor]:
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
    examples: Sequence[TrainingExample], labels: int, settings: CompactSettings, seed: int, device: torch.device
) -> tuple[CompactNetwork, Tokenizer]:
    """Load the pretrained network, and cut it down to suit the examples."""
    reseed(device, seed)
    texts = _texts(examples)
    bart, whole = open_generator(settings.base, texts, "compact.base")
    tokenizer = shrink(bart, whole.backend_tokenizer, texts, settings.size)
    _freeze(bart, settings)
    return CompactNetwork(bart, labels).to(device), tokenizer


def encode(examples: Sequence[TrainingExample], labels: list[str], tokenizer: Tokenizer) -> list[EncodedExample]:
    texts, numbers = _texts(examples), tokenizer.get_vocab()
    tokens = dict(zip(texts, tokenize(tokenizer, texts), strict=True))
    return [
        EncodedExample(
            [numbers[token] for token in request(tokens[text], tokens[to])],
            labels.index(label),
            [numbers[token] for token in tokens[rewrite]] if rewrite else [],
        )
        for text, label, to, rewrite in examples
        if max(len(tokens[text]), len(tokens[rewrite or text])) <= MOST_TOKENS
    ]


def train(
    network: CompactNetwork, rows: list[EncodedExample], settings: CompactSettings, seed: int, session: loop.Session
) -> loop.Curve:
    task = CompactTask(network, rows, settings.train.batch_size, seed)
    steps = min(settings.train.steps, math.ceil(settings.epochs * len(task.rows) / settings.train.batch_size))
    shorter = {"steps": steps, "warmup_steps": min(settings.train.warmup_steps, steps // 4)}
    return loop.train(task, settings.train.model_copy(update=shorter), seed, session)


def _texts(examples: Sequence[TrainingExample]) -> list[str]:
    return list(dict.fromkeys(text for each in examples for text in (each.text, each.rewrite, each.to) if text))


def _freeze(bart: Any, settings: CompactSettings) -> None:
    """Freeze some weights, and turn off dropout: it is slow on a CPU, and an example is seen only once or twice."""
    encoder = bart.model.encoder
    if settings.frozen_layers:
        for part in (encoder.embed_positions, encoder.layernorm_embedding, encoder.layers[: settings.frozen_layers]):
            part.requires_grad_(False)
    bart.model.shared.requires_grad_(not settings.base.model)
    remove_dropout(bart)
