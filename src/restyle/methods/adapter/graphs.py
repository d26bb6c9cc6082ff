"""A T5's encoder and decoder as ONNX graphs. They are written node by node, so that making them needs no torch.

Neither graph has a dimension for the batch. The tokens of several answers stand in one row, with no padding, and the
inputs `hidden` and `other_prompts` say which tokens each may not see. Every token is rounded to 8 bits by its own
scale. Model folders store these graphs, so their inputs may not change.
"""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Protocol

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper

from restyle.methods.adapter.preparing import DECODER, ENCODER, WEIGHTS
from restyle.methods.adapter.weights import quantized
from restyle.nn.onnx_graph import GraphBuilder

_CHOICES = 8
"""The decoder gives this many of the likeliest next tokens."""
_LARGEST_WEIGHT = 64
"""A processor without VNNI adds two products in 16 bits, which larger weights would overflow."""
_NEVER, _TINY = np.float32(-1e30), np.float32(1e-12)
_OWN = "com.microsoft"
"""The domain of the operators that only ONNX Runtime has."""


class Weights(Protocol):
    def __getitem__(self, name: str) -> NDArray[np.float32]:
        """Return a weight by the name that its module has in the Transformers library."""


class _Stack(GraphBuilder):
    """What the encoder and the decoder share. Large weights go straight to `file`, and so never gather in memory."""

    def __init__(
        self, side: str, config: Mapping[str, Any], weights: Weights, file: BinaryIO, *, rounded: bool
    ) -> None:
        super().__init__()
        self.side, self._config, self._weights, self._file, self._rounded = side, config, weights, file, rounded
        self.inputs, self.outputs = list[onnx.ValueInfoProto](), list[onnx.ValueInfoProto]()

    def input(self, name: str, kind: int = TensorProto.FLOAT, shape: list[Any] | None = None) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str, kind: int = TensorProto.FLOAT) -> None:
        self.nodes.append(helper.make_node("Identity", [value], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, kind, None))

    def cache(self, name: str) -> list[str]:
        """Declare a layer's keys and values as inputs."""
        shape = [1, self._config["num_heads"], f"{name} tokens", self._config["d_kv"]]
        return [self.input(f"{name}.{part}", shape=shape) for part in ("keys", "values")]

    def by_head(self, states: str) -> str:
        split = self.node("Reshape", states, [1, -1, self._config["num_heads"], self._config["d_kv"]])
        return self.node("Transpose", split, perm=[0, 2, 1, 3])

    def stored(self, array: NDArray[Any]) -> TensorProto:
        place = {"location": WEIGHTS, "offset": self._file.tell(), "length": array.nbytes}
        self._file.write(np.ascontiguousarray(array).data)
        return TensorProto(
            name=f"stored{place['offset']}",
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
            external_data=[{"key": key, "value": str(value)} for key, value in place.items()],
        )

    def embeddings(self) -> list[TensorProto]:
        """Store the table of tokens, with what to divide each row by."""
        table = self._weights["shared"]
        rows, scale = quantized(table) if self._rounded else (table, np.ones(len(table), np.float32))
        return [self.stored(rows), self.stored(scale[:, None])]

    def embed(self, embeddings: list[TensorProto]) -> str:
        tokens = self.input("tokens", TensorProto.INT64, [1, "new"])
        rows, scale = (self.node("Gather", table, tokens) for table in embeddings)
        return self.node("Div", self.node("Cast", rows, to=TensorProto.FLOAT), scale)

    def position_bias(self) -> str:
        """Add what each head adds to a score for the distance from the query to the key."""
        far = self._config["relative_attention_max_distance"]
        by_bucket = self._weights[f"{self.side}.block.0.layer.0.SelfAttention.relative_attention_bias"]
        table = by_bucket[_buckets(np.arange(-far, far + 1), len(by_bucket), far, self.side == "encoder")].T
        distances = self.node("Clip", self.input("distances", TensorProto.INT64, ["new", "all"]), -far, far)
        bias = self.node("Gather", table[None], self.node("Add", distances, far), axis=2)
        return self.node("Where", self.input("hidden", TensorProto.BOOL, ["new", "all"]), _NEVER, bias)

    def norm(self, states: str, name: str) -> str:
        epsilon = self._config["layer_norm_epsilon"]
        return self.node("SimplifiedLayerNormalization", states, self._weights[name], axis=-1, epsilon=epsilon)

    def linear(self, states: str, *names: str) -> list[str]:
        """Multiply the states by each of these matrices, in one product."""
        matrix = np.concatenate([self._weights[name] for name in names])
        if self._rounded:
            (rows, scale), step, zero = quantized(matrix, _LARGEST_WEIGHT), np.float32(1 / 127), np.uint8(128)
            largest = self.node("Max", self.node("ReduceMax", self.node("Abs", states), [-1]), _TINY)
            whole = self.node("QuantizeLinear", self.node("Div", states, largest), step, zero)
            factors = whole, self.stored(rows.T), step, self.stored(1 / scale), zero
            product = self.node("Mul", self.node("MatMulIntegerToFloat", *factors, domain=_OWN), largest)
        else:
            product = self.node("MatMul", states, self.stored(matrix.T))
        if len(names) == 1:
            return [product]
        return self.several(len(names), "Split", product, axis=-1, num_outputs=len(names))

    def attend(self, states: str, name: str, parts: list[str], bias: str, past: list[str]) -> list[str]:
        """Add an attention layer's result to the states. With `past` keys and values, also return them all."""
        inputs, heads = [*parts, "", "", bias, *past], self._config["num_heads"]
        mixed, *present = self.several(
            1 + len(past), "MultiHeadAttention", *inputs, num_heads=heads, scale=1.0, domain=_OWN
        )
        return [self.node("Add", states, *self.linear(mixed, f"{name}.o")), *present]

    def self_attention(self, states: str, layer: str, bias: str, past: list[str]) -> list[str]:
        name = f"{layer}.SelfAttention"
        parts = self.linear(self.norm(states, f"{layer}.layer_norm"), *(f"{name}.{letter}" for letter in "qkv"))
        return self.attend(states, name, parts, bias, past)

    def feed_forward(self, states: str, layer: str) -> str:
        name = f"{layer}.DenseReluDense"
        gate, gated = self.linear(self.norm(states, f"{layer}.layer_norm"), f"{name}.wi_0", f"{name}.wi_1")
        hidden = self.node("Mul", self.node("FastGelu", gate, domain=_OWN), gated)
        return self.node("Add", states, *self.linear(hidden, f"{name}.wo"))

    def save(self, path: Path) -> None:
        graph = helper.make_graph(self.nodes, self.side, self.inputs, self.outputs, self.constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_OWN, 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())


def _buckets(distances: NDArray[np.int64], count: int, far: int, both_ways: bool) -> NDArray[np.int64]:
    """Group distances as T5 does: a near one has a bucket of its own, and the rest share them by their logarithm."""
    count //= 1 + both_ways
    sizes, near = np.abs(distances) if both_ways else np.maximum(-distances, 0), count // 2
    shared = near + np.log2(np.maximum(sizes, near) / near) / np.log2(far / near) * (count - near)
    buckets = np.where(sizes < near, sizes, np.minimum(shared.astype(np.int64), count - 1))
    return buckets + count * (both_ways & (distances > 0))


def _encoder(graph: _Stack, embeddings: list[TensorProto], config: Mapping[str, Any]) -> None:
    """Its outputs are the keys and values with which each layer of the decoder reads the prompts."""
    states, bias = graph.embed(embeddings), graph.position_bias()
    for number in range(config["num_layers"]):
        [states] = graph.self_attention(states, f"encoder.block.{number}.layer.0", bias, [])
        states = graph.feed_forward(states, f"encoder.block.{number}.layer.1")
    states = graph.norm(states, "encoder.final_layer_norm")
    for number in range(config["num_decoder_layers"]):
        name = f"decoder.block.{number}.layer.1.EncDecAttention"
        for part, value in zip(("keys", "values"), graph.linear(states, f"{name}.k", f"{name}.v"), strict=True):
            graph.output(f"prompt{number}.{part}", graph.by_head(value))


def _decoder(graph: _Stack, embeddings: list[TensorProto], config: Mapping[str, Any]) -> None:
    """It reads new tokens after those of `past`. It gives the log-probabilities of its choices and of `words`."""
    states, bias = graph.embed(embeddings), graph.position_bias()
    others = graph.input("other_prompts", TensorProto.BOOL, ["new", "prompts"])
    own_prompt = graph.node("Where", others, _NEVER, np.zeros((1, 1, 1, 1), np.float32))
    for number in range(config["num_decoder_layers"]):
        layer = f"decoder.block.{number}.layer"
        states, *present = graph.self_attention(states, f"{layer}.0", bias, graph.cache(f"past{number}"))
        for part, value in zip(("keys", "values"), present, strict=True):
            graph.output(f"present{number}.{part}", value)
        queries = graph.linear(graph.norm(states, f"{layer}.1.layer_norm"), f"{layer}.1.EncDecAttention.q")
        parts = [*queries, *graph.cache(f"prompt{number}")]
        [states] = graph.attend(states, f"{layer}.1.EncDecAttention", parts, own_prompt, [])
        states = graph.feed_forward(states, f"{layer}.2")
    scores = graph.node("LogSoftmax", *graph.linear(graph.norm(states, "decoder.final_layer_norm"), "lm_head"))
    best, choices = graph.several(2, "TopK", scores, [_CHOICES])
    graph.output("choices", choices, TensorProto.INT64)
    graph.output("scores", best)
    graph.output("word_scores", graph.node("Gather", scores, graph.input("words", TensorProto.INT64, ["n"]), axis=2))


def write_graphs(config: Mapping[str, Any], weights: Weights, folder: Path, *, rounded: bool) -> None:
    """Write the graphs and their weights, which are in 8 bits if they are `rounded`."""
    with (folder / WEIGHTS).open("wb") as file:
        stack = partial(_Stack, config=config, weights=weights, file=file, rounded=rounded)
        encoder, decoder = stack("encoder"), stack("decoder")
        embeddings = encoder.embeddings()
        _encoder(encoder, embeddings, config)
        _decoder(decoder, embeddings, config)
    encoder.save(folder / ENCODER)
    decoder.save(folder / DECODER)
