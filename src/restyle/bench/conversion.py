"""Converting `ar` to CTranslate2, to time it in that engine."""

from pathlib import Path
from typing import Any

import torch
from ctranslate2.specs import TransformerSpec
from torch import nn

from restyle.bench.engines import POSITIONS, PeerDescription
from restyle.bench.systems import PEER_KIND
from restyle.core.errors import RestyleError
from restyle.core.model_folder import create_model_folder
from restyle.core.vocabulary import MASK, PAD, SPECIALS
from restyle.methods.nar.model import NarModel
from restyle.nn.layers import Attention

_NEVER = -1e4
"""An output bias that keeps a token from being written, at no cost in decoding."""


def convert(source: Path, destination: Path, precision: str = "int8") -> None:
    """Make the folder that `Peer` opens. CTranslate2 has one output bias, so each style gets a model of its own."""
    model = NarModel.load(source)
    if not model.settings.autoregressive:
        raise RestyleError(f"{source} holds a NAR model, and CTranslate2 decodes only autoregressively.")
    description = PeerDescription(corpus=model.corpus, extra_tokens=model.settings.decoding.extra_tokens)
    with create_model_folder(destination, PEER_KIND, description, model.vocabulary) as draft, torch.no_grad():
        for style in range(len(model.corpus.styles)):
            spec = _specify(model, style)
            spec.validate()
            spec.optimize(precision)
            (draft / str(style)).mkdir()
            spec.save(str(draft / str(style)))


def _specify(model: NarModel, style: int) -> Any:
    network, sizes = model.network.requires_grad_(False), model.settings.network
    spec = TransformerSpec.from_config(sizes.layers, sizes.heads, pre_norm=False)
    spec.register_source_vocabulary(model.vocabulary.symbols)
    spec.register_target_vocabulary(model.vocabulary.symbols)
    # The decoder never reads padding, so that row of its embeddings is free to hold the style, which it starts from.
    spec.config.bos_token = spec.config.decoder_start_token = SPECIALS[PAD]
    spec.config.add_source_eos = True
    embeddings, bias = network.embedding.weight.clone(), network.output_bias[style].clone()
    embeddings[PAD], bias[[PAD, MASK]] = network.style_embedding.weight[style], _NEVER
    spec.encoder.embeddings[0].weight, spec.decoder.embeddings.weight = network.embedding.weight.clone(), embeddings
    spec.decoder.projection.weight, spec.decoder.projection.bias = network.projection.clone(), bias
    spec.encoder.position_encodings.encodings = spec.decoder.position_encodings.encodings = network.positions(POSITIONS)

    for theirs, encoder in zip(spec.encoder.layer, network.encoder, strict=True):
        _attention(theirs.self_attention, encoder.attention, encoder.attention_norm)
        _feed_forward(theirs.ffn, encoder.feed_forward, encoder.output_norm)
    for theirs, decoder in zip(spec.decoder.layer, network.decoder, strict=True):
        _attention(theirs.self_attention, decoder.own, decoder.own_norm)
        _attention(theirs.attention, decoder.source, decoder.source_norm, own=False)
        _feed_forward(theirs.ffn, decoder.feed_forward, decoder.output_norm)
    return spec


def _attention(spec: Any, attention: Attention, norm: nn.LayerNorm, *, own: bool = True) -> None:
    """Copy an attention layer's weights. CTranslate2 fuses the projections that read the same states."""
    query, memory = [attention.query], [attention.key, attention.value]
    inputs = [query + memory] if own else [query, memory]
    for linear, parts in zip(spec.linear, [*inputs, [attention.output]], strict=True):
        _linear(linear, *parts)
    spec.layer_norm.gamma, spec.layer_norm.beta = norm.weight, norm.bias


def _feed_forward(spec: Any, layers: nn.Sequential, norm: nn.LayerNorm) -> None:
    _linear(spec.linear_0, layers[0])
    _linear(spec.linear_1, layers[2])
    spec.layer_norm.gamma, spec.layer_norm.beta = norm.weight, norm.bias


def _linear(spec: Any, *parts: Any) -> None:
    spec.weight, spec.bias = torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts])
