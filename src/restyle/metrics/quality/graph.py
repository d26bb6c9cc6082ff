"""A pretrained BERT or DeBERTa-v3 encoder as an ONNX graph, made without torch.

The graph reads word embeddings, which stay in the checkpoint, and takes no padding. It is not rounded to 8 bits, so
every processor gives the same scores.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper

from restyle.nn.onnx_graph import GraphBuilder

Weights = Callable[[str], NDArray[np.float32]]
"""A checkpoint's tensor, by its name within the encoder."""


def encoder_session(config: Mapping[str, Any], weights: Weights, layers: int) -> Any:
    """Open a graph from `embeddings` [1, length, width] to the states after that many layers. It runs on one thread."""
    graph = _Graph(config, weights)
    states = graph.norm("embeddings", "embeddings.LayerNorm")
    for number in range(layers):
        states = graph.layer(states, f"encoder.layer.{number}")
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("embeddings", states)
    )
    if graph.relative:
        inputs += [helper.make_tensor_value_info(name, TensorProto.INT64, None) for name in _POSITION_INPUTS]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_external_initializers(list(graph.matrices), list(graph.matrices.values()))
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


_POSITION_INPUTS = ("distances", "by_query", "by_key")


def relative_positions(config: Mapping[str, Any], length: int) -> dict[str, NDArray[np.int64]]:
    """Make DeBERTa's further inputs: the buckets of distance in use, and where each pair of tokens finds its own."""
    span, farthest = config["position_buckets"], config["max_position_embeddings"] - 1
    places, exact = np.arange(length), span // 2
    distance = places[:, None] - places
    far = np.ceil(np.log(np.abs(distance).clip(min=exact) / exact) / np.log(farthest / exact) * (exact - 1)) + exact
    bucket = np.where(np.abs(distance) <= exact, distance, far * np.sign(distance)).astype(np.int64)
    used, index = np.unique((bucket + span).clip(0, 2 * span - 1), return_inverse=True)
    values = used, places[:, None] * len(used) + index, places * len(used) + index
    return dict(zip(_POSITION_INPUTS, values, strict=True))


class _Graph(GraphBuilder):
    def __init__(self, config: Mapping[str, Any], weights: Weights) -> None:
        super().__init__()
        self.weights, self.epsilon = weights, config["layer_norm_eps"]
        self.heads, self.width = config["num_attention_heads"], config["hidden_size"]
        self.relative = bool(config.get("relative_attention"))
        self.matrices = dict[str, Any]()
        """These stay outside the graph, since making one copies it several times."""

    def layer(self, states: str, name: str) -> str:
        attended = self.linear(self.attention(states, f"{name}.attention.self"), f"{name}.attention.output.dense")
        states = self.norm(self.node("Add", states, attended), f"{name}.attention.output.LayerNorm")
        inner = self.node("Gelu", self.linear(states, f"{name}.intermediate.dense"), domain="com.microsoft")
        fed = self.linear(inner, f"{name}.output.dense")
        return self.norm(self.node("Add", states, fed), f"{name}.output.LayerNorm")

    def norm(self, states: str, name: str) -> str:
        scale, shift = self.weights(f"{name}.weight"), self.weights(f"{name}.bias")
        return self.node("LayerNormalization", states, scale, shift, epsilon=self.epsilon)

    def linear(self, states: str, name: str) -> str:
        matrix = np.ascontiguousarray(self.weights(f"{name}.weight").T)
        self.matrices[name] = onnxruntime.OrtValue.ortvalue_from_numpy(matrix)
        outside = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=matrix.shape, data_location="EXTERNAL")
        outside.external_data.add(key="location", value=name)
        return self.node("Add", self.node("MatMul", states, outside), self.weights(f"{name}.bias"))

    def attention(self, states: str, name: str) -> str:
        names = [f"{name}.{part}{'_proj' if self.relative else ''}" for part in ("query", "key", "value")]
        query, key, value = (self._by_head(self.linear(states, part)) for part in names)
        scores = self.node("MatMul", query, self.node("Transpose", key, perm=[0, 1, 3, 2]))
        if self.relative:  # He et al. (2021), equation 4: content to position, and position to content.
            scores = self.node("Add", scores, self._against_distance(query, names[1], "by_query"))
            scores = self.node("Add", scores, self._against_distance(key, names[0], "by_key"))
        scale = np.array((self.width // self.heads * (3 if self.relative else 1)) ** -0.5, dtype=np.float32)
        mixed = self.node("MatMul", self.node("Softmax", self.node("Mul", scores, scale)), value)
        return self.node("Reshape", self.node("Transpose", mixed, perm=[0, 2, 1, 3]), np.array([0, 0, -1]))

    def _by_head(self, states: str) -> str:
        split = self.node("Reshape", states, np.array([0, 0, self.heads, -1]))
        return self.node("Transpose", split, perm=[0, 2, 1, 3])

    def _against_distance(self, content: str, projection: str, index: str) -> str:
        table = self.weights("encoder.rel_embeddings.weight")
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + self.epsilon)
        table = table * self.weights("encoder.LayerNorm.weight") + self.weights("encoder.LayerNorm.bias")
        table = table @ self.weights(f"{projection}.weight").T + self.weights(f"{projection}.bias")
        used = self.node("Gather", table.reshape(len(table), self.heads, -1), "distances")
        scores = self.node("MatMul", content, self.node("Transpose", used, perm=[1, 2, 0]))
        return self.node("Gather", self.node("Reshape", scores, np.array([0, 0, -1])), index, axis=2)
