"""The tagger as an ONNX graph.

It is written node by node, since a traced graph spends much of its time on shapes and masks, and scores every tag
at every unit. It must compute what `Tagger.forward` does.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from restyle.methods.edit.choice import Prediction
from restyle.nn.layers import Attention

if TYPE_CHECKING:
    from restyle.methods.edit.tagger import Tagger

_Input = str | Tensor | int | list[int]
"""The name of a value, or a constant."""


class _Graph:
    """States are [batch × length, width], so that each layer is one matrix product. No row is padded."""

    def __init__(self, width: int) -> None:
        self.nodes, self.constants, self.width = list[onnx.NodeProto](), list[TensorProto](), width
        self._sentences = self.node("Concat", self.node("Shape", "tokens", end=1), [-1, width], axis=0)

    def node(self, kind: str, *inputs: _Input, **attributes: Any) -> str:
        return self.several(1, kind, *inputs, **attributes)[0]

    def several(self, count: int, kind: str, *inputs: _Input, **attributes: Any) -> list[str]:
        """A node with `count` outputs."""
        outputs = [f"{kind}{len(self.nodes)}_{index}" for index in range(count)]
        self.nodes.append(helper.make_node(kind, list(map(self._name, inputs)), outputs, **attributes))
        return outputs

    def by_sentence(self, rows: str) -> str:
        """To [batch, rows of a sentence, width]."""
        return self.node("Reshape", rows, self._sentences)

    def by_unit(self, states: str) -> str:
        return self.node("Flatten", states, axis=2)

    def linear(self, rows: str, layer: nn.Linear) -> str:
        return self.node("Gemm", rows, layer.weight.T, layer.bias)

    def norm(self, rows: str, layer: nn.LayerNorm) -> str:
        return self.node("LayerNormalization", rows, layer.weight, layer.bias, epsilon=layer.eps)

    def convolution(self, rows: str, layer: nn.Conv1d) -> str:
        """Each unit beside its two neighbours, times one matrix."""
        states = self.by_sentence(rows)
        before, after = (self.node("Pad", states, [0, shift, 0, 0, -shift, 0]) for shift in (1, -1))
        windows = self.by_unit(self.node("Concat", before, states, after, axis=2))
        assert layer.bias is not None
        return self.node("Gemm", windows, layer.weight.permute(2, 1, 0).flatten(0, 1), layer.bias)

    def attention(self, rows: str, layer: Attention) -> str:
        """The keys' matrix is folded into the queries', and the values' into the output's.

        Every head then reads the states themselves, so none needs a reordered copy of anything.
        """
        query, key, value, output = (
            weight.unflatten(0, (layer.heads, -1))
            for weight in (layer.query.weight, layer.key.weight, layer.value.weight, layer.output.weight.T)
        )
        # The keys' bias adds the same to every score, and drops out of the softmax.
        key, bias = key / key.shape[1] ** 0.5, layer.query.bias.view(layer.heads, 1, -1)
        queries = self.node("Gemm", rows, (key.mT @ query).flatten(0, 1).T, (bias @ key).flatten())
        states = self.by_sentence(rows)
        scores = self.node("MatMul", self.by_sentence(queries), self.node("Transpose", states, perm=[0, 2, 1]))
        mixed = self.node("MatMul", self.node("Softmax", scores), states)
        heads = self.node("Reshape", mixed, [-1, layer.heads * self.width])
        return self.node("Gemm", heads, (value.mT @ output).flatten(0, 1), layer.output(layer.value.bias))

    def _name(self, value: _Input) -> str:
        if isinstance(value, str):
            return value
        array = value.detach().cpu().numpy() if isinstance(value, Tensor) else np.array(value, np.int64)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


@torch.no_grad()
def write_graph(network: "Tagger", choices: int, path: Path) -> None:
    """The input `floor` is optional. Where a site's probability is not above it, the shares are 0."""
    graph = _Graph(network.projection.out_features)
    rows, shape = _states(graph, network), graph.node("Shape", "tokens")
    states = graph.by_sentence(rows)
    status = graph.node("Softmax", graph.linear(graph.node("ReduceMax", states, [1], keepdims=0), network.status))
    sites = graph.node("Sigmoid", graph.node("Reshape", graph.linear(rows, network.site), shape))
    places = graph.node("Transpose", graph.node("NonZero", graph.node("Greater", sites, "floor")))
    offers = graph.node("Softmax", graph.linear(graph.node("GatherND", states, places), network.tag))
    shares, tags = graph.several(2, "TopK", offers, [choices])
    outputs, shape = [status, sites], graph.node("Concat", shape, [choices], axis=0)
    for found, kind in ((tags, np.int64), (shares, np.float32)):
        zeros = graph.node("ConstantOfShape", shape, value=numpy_helper.from_array(np.zeros(1, kind)))
        outputs.append(graph.node("ScatterND", zeros, places, found))
    for value, name in zip(outputs, Prediction._fields, strict=True):
        graph.nodes.append(helper.make_node("Identity", [value], [name]))

    declare, by_tag = helper.make_tensor_value_info, ["batch", "length", choices]
    body = helper.make_graph(
        graph.nodes,
        "tagger",
        [
            declare("tokens", TensorProto.INT64, ["batch", "length"]),
            declare("styles", TensorProto.INT64, ["batch"]),
            declare("floor", TensorProto.FLOAT, []),
        ],
        [
            declare("status", TensorProto.FLOAT, ["batch", network.status.out_features]),
            declare("sites", TensorProto.FLOAT, ["batch", "length"]),
            declare("tags", TensorProto.INT64, by_tag),
            declare("shares", TensorProto.FLOAT, by_tag),
        ],
        [*graph.constants, numpy_helper.from_array(np.array(-1, np.float32), "floor")],
    )
    onnx.save(helper.make_model(body, opset_imports=[helper.make_opsetid("", 18)], ir_version=9), path)


def _states(graph: _Graph, network: "Tagger") -> str:
    """What `Tagger.read` computes."""
    # Half precision, since the embedding is most of the weights and is only looked up.
    words = graph.node("Cast", graph.node("Gather", network.embedding.weight.half(), "tokens"), to=TensorProto.FLOAT)
    styles = graph.node("Gather", (network.style_embedding.weight + network.projection.bias)[:, None], "styles")
    states = graph.by_unit(graph.node("Add", graph.node("MatMul", words, network.projection.weight.T), styles))
    block: Any
    for block in network.blocks:
        convolved = graph.convolution(graph.norm(states, block.convolution_norm), block.convolution)
        states = graph.node("Add", states, graph.node("Relu", convolved))
        states = graph.node("Add", states, graph.attention(graph.norm(states, block.attention_norm), block.attention))
        hidden = graph.node("Relu", graph.linear(graph.norm(states, block.feed_forward_norm), block.feed_forward[0]))
        states = graph.node("Add", states, graph.linear(hidden, block.feed_forward[2]))
    return graph.norm(states, network.norm)
