"""Cutting a pretrained BART down to fewer tokens and fewer decoder layers."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from tokenizers import Tokenizer
from torch import nn

from restyle.core.errors import RestyleError
from restyle.methods.compact.engine import POSITIONS, SPECIAL
from restyle.methods.compact.settings import Size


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
    """A byte-level tokeniser of about `size` tokens, which can still spell any text, and each token's old number.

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
