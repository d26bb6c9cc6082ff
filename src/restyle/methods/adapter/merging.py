"""Adding an adapter to its base network, and saving the sum for CTranslate2 in 8 bits. Nothing here needs torch."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from numpy.typing import NDArray
from safetensors import safe_open

from restyle.core.storage import read_json
from restyle.methods.adapter.prompts import END, START, UNKNOWN, Tokens
from restyle.methods.adapter.weights import Matrices, norm_before, quantized


class _Weights:
    def __init__(self, base: Path, adapter: Matrices) -> None:
        self._file, self._adapter = base / "model.safetensors", adapter

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        # Opened anew each time, since every part of the file that was read counts as memory until it is closed.
        with safe_open(self._file, framework="numpy") as stored:
            weight: NDArray[np.float32] = stored.get_tensor(f"{name}.weight")
        if f"{name}.up" in self._adapter:
            weight += self._adapter[f"{name}.up"].T @ self._adapter[f"{name}.down"]
        if f"{name}.smoothing" in self._adapter:
            weight /= self._adapter[f"{name}.smoothing"][0]
        if (smoothing := self._adapter.get(f"{norm_before(name)}.smoothing")) is not None:
            weight *= smoothing
        return weight

    def fill(self, layer: Any, *names: str) -> None:
        """Give a layer the named matrices, one above the other."""
        layer.weight, layer.weight_scale = quantized(np.concatenate([self[name] for name in names]))


def require_mergeable(base: Path) -> None:
    """Raise a ValueError, before any training, for a network that `merge` could not save."""
    if read_json(base / "config.json").get("feed_forward_proj") != "gated-gelu":
        raise ValueError("it is no T5 of version 1.1, as Flan-T5 and mT5 are")
    if lacking := [name for name in ("model.safetensors", "tokenizer.json") if not (base / name).is_file()]:
        raise ValueError(f"it has no {lacking[0]}")


def merge(base: Path, adapter: Matrices, folder: Path) -> None:
    """Write the network and its tokeniser into `folder`."""
    config, weights = read_json(base / "config.json"), _Weights(base, adapter)
    spec = TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    weights.fill(spec.decoder.projection, "lm_head")
    weights.fill(read := spec.encoder.embeddings[0], "shared")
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
    spec.config.bos_token = spec.config.decoder_start_token = START
    spec.config.eos_token, spec.config.unk_token = END, UNKNOWN
    spec.validate()
    spec.optimize()
    spec.save(str(folder))
    shutil.copyfile(base / "tokenizer.json", folder / "tokenizer.json")


def _fill_block(layer: Any, weights: _Weights, name: str) -> None:
    parts = [(layer.self_attention, "SelfAttention", ["qkv", "o"])]
    if hasattr(layer, "attention"):
        parts.append((layer.attention, "EncDecAttention", ["q", "kv", "o"]))
    for place, (attention, kind, groups) in enumerate(parts):
        attention.queries_scale, attention.layer_norm.gamma = 1.0, weights[f"{name}.{place}.layer_norm"]
        for linear, letters in zip(attention.linear, groups, strict=True):
            weights.fill(linear, *(f"{name}.{place}.{kind}.{letter}" for letter in letters))
    ffn, last = layer.ffn, f"{name}.{len(parts)}"
    ffn.layer_norm.gamma = weights[f"{last}.layer_norm"]
    for linear, matrix in ((ffn.linear_0, "wi_0"), (ffn.linear_0_noact, "wi_1"), (ffn.linear_1, "wo")):
        weights.fill(linear, f"{last}.DenseReluDense.{matrix}")
