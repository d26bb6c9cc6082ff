"""Making the folders that `open_generator` opens, from the weights of one adapter."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

from restyle.bench.generators import GeneratorDescription
from restyle.bench.systems import GENERATOR_KIND
from restyle.core.model_folder import create_model_folder, read_description
from restyle.core.storage import read_json
from restyle.methods.adapter.merging import MergedWeights, merge
from restyle.methods.adapter.model import KIND, Description
from restyle.methods.adapter.preparing import NETWORK
from restyle.methods.adapter.prompts import Tokens
from restyle.methods.adapter.weights import ADAPTER, quantized, read_adapter
from restyle.nn.hub import locate


def convert_generator(source: Path, destination: Path, peer_beam: int | None, *, rounded: bool = True) -> None:
    """Only our own engine's network can be left unrounded."""
    model = read_description(source, KIND, Description)
    assert model.base
    base, adapter = locate(model.base), read_adapter(source / ADAPTER)
    description = GeneratorDescription(corpus=model.corpus, peer_beam=peer_beam)
    with create_model_folder(destination, GENERATOR_KIND, description) as draft:
        (draft / NETWORK).mkdir()
        if peer_beam:
            _specify(base, MergedWeights(base, adapter)).save(str(draft / NETWORK))
            shutil.copy(base / "tokenizer.json", draft / NETWORK)
        else:
            merge(base, adapter, draft / NETWORK, rounded=rounded)


def _specify(base: Path, weights: MergedWeights) -> Any:
    """Describe the T5 to CTranslate2, with its matrices in 8 bits."""
    from ctranslate2.specs import Activation, TransformerSpec

    config = read_json(base / "config.json")
    spec = TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    _fill(spec.decoder.projection, weights, "lm_head")
    _fill(read := spec.encoder.embeddings[0], weights, "shared")
    spec.decoder.embeddings.weight, spec.decoder.embeddings.weight_scale = read.weight, read.weight_scale
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings, stack.layer_norm.gamma = False, weights[f"{side}.final_layer_norm"]
        positions = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias"]
        for number, layer in enumerate(stack.layer):
            _fill_block(layer, weights, f"{side}.block.{number}.layer")
            layer.self_attention.relative_attention_bias = positions
            layer.self_attention.relative_attention_max_distance = np.int32(config["relative_attention_max_distance"])
    spell = Tokens(base).tokenizer.id_to_token
    tokens = [spell(number) or f"<spare {number}>" for number in range(config["vocab_size"])]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.decoder_start_token, spec.config.eos_token, spec.config.unk_token = tokens[:3]
    spec.config.bos_token = tokens[0]
    spec.validate()
    spec.optimize()
    return spec


def _fill_block(layer: Any, weights: MergedWeights, name: str) -> None:
    parts = [(layer.self_attention, "SelfAttention", ["qkv", "o"])]
    if hasattr(layer, "attention"):
        parts.append((layer.attention, "EncDecAttention", ["q", "kv", "o"]))
    for place, (attention, kind, groups) in enumerate(parts):
        attention.queries_scale, attention.layer_norm.gamma = 1.0, weights[f"{name}.{place}.layer_norm"]
        for linear, letters in zip(attention.linear, groups, strict=True):
            _fill(linear, weights, *(f"{name}.{place}.{kind}.{letter}" for letter in letters))
    ffn, last = layer.ffn, f"{name}.{len(parts)}"
    ffn.layer_norm.gamma = weights[f"{last}.layer_norm"]
    for linear, matrix in ((ffn.linear_0, "wi_0"), (ffn.linear_0_noact, "wi_1"), (ffn.linear_1, "wo")):
        _fill(linear, weights, f"{last}.DenseReluDense.{matrix}")


def _fill(layer: Any, weights: MergedWeights, *names: str) -> None:
    """Give a layer the named matrices, one above the other."""
    layer.weight, layer.weight_scale = quantized(np.concatenate([weights[name] for name in names]))
