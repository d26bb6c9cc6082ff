"""The network of the edit model, and its ONNX graph, which must compute the same.

The graph is written node by node, since a traced one spends much of its time on shapes and masks, and scores every tag
at every unit.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from restyle.core.vocabulary import PAD
from restyle.methods.edit.choice import Prediction
from restyle.methods.edit.settings import TaggerSettings
from restyle.methods.rewriter import Status
from restyle.nn.layers import Attention, feed_forward
from restyle.nn.onnx_graph import GraphBuilder

_CHOICES = 12
"""Edits offered at each site, since the best may not fit."""

STATUSES = [Status.CHANGED, Status.IN_STYLE, Status.NOT_TRANSFERRED]
"""The network tells these statuses apart, in the order of its outputs."""


class _Block(nn.Module):
    """A convolution, attention and a feed-forward network. The convolution is all the sense of position it has."""

    def __init__(self, settings: TaggerSettings) -> None:
        super().__init__()
        width = settings.width
        self.convolution = nn.Conv1d(width, width, 3, padding=1)
        self.attention, self.feed_forward = Attention(width, settings.heads), feed_forward(width, settings.hidden)
        self.convolution_norm, self.attention_norm, self.feed_forward_norm = (nn.LayerNorm(width) for _ in range(3))

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        channels = (self.convolution_norm(states) * real[..., None]).transpose(1, 2)
        states = states + self.convolution(channels).relu().transpose(1, 2)
        normed = self.attention_norm(states)
        states = states + self.attention(normed, self.attention.remember(normed, normed), real[:, None, None, :])
        return states + self.feed_forward(self.feed_forward_norm(states))


class Tagger(nn.Module):
    def __init__(self, settings: TaggerSettings, words: int, styles: int, tags: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, settings.embedding_size)
        self.projection = nn.Linear(settings.embedding_size, settings.width)
        self.style_embedding = nn.Embedding(styles, settings.width)
        nn.init.normal_(self.embedding.weight, std=0.1)
        nn.init.normal_(self.style_embedding.weight, std=0.1)
        self.blocks = nn.ModuleList(_Block(settings) for _ in range(settings.layers))
        self.norm = nn.LayerNorm(settings.width)
        self.status = nn.Linear(settings.width, len(STATUSES))
        self.site = nn.Linear(settings.width, 1)
        self.tag = nn.Linear(settings.width, tags)

    def read(self, tokens: Tensor, styles: Tensor) -> tuple[Tensor, Tensor]:
        """Return the states [batch, length, width] of tokens [batch, length], and status logits [batch, statuses]."""
        real = tokens != PAD
        states = (
            self.projection(self.embedding(tokens).type_as(self.projection.weight))
            + self.style_embedding(styles)[:, None]
        )
        for block in self.blocks:
            states = block(states, real)
        states = self.norm(states)
        return states, self.status(states.masked_fill(~real[..., None], -torch.inf).amax(1))

    def forward(self, tokens: Tensor, styles: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the fields of a `Prediction`."""
        states, status = self.read(tokens, styles)
        shares, tags = self.tag(states).softmax(-1).topk(min(_CHOICES, self.tag.out_features))
        return status.softmax(-1), self.site(states)[..., 0].sigmoid(), tags, shares


class _Graph(GraphBuilder):
    """A builder of the ONNX graph. States are [batch × length, width], so a layer is one product, with no padding."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self._sentences = self.node("Concat", self.node("Shape", "tokens", end=1), [-1, width], axis=0)

    def by_sentence(self, rows: str) -> str:
        """Reshape to [batch, rows of a sentence, width]."""
        return self.node("Reshape", rows, self._sentences)

    def by_unit(self, states: str) -> str:
        return self.node("Flatten", states, axis=2)

    def linear(self, rows: str, layer: nn.Linear) -> str:
        return self.node("Gemm", rows, layer.weight.T, layer.bias)

    def norm(self, rows: str, layer: nn.LayerNorm) -> str:
        return self.node("LayerNormalization", rows, layer.weight, layer.bias, epsilon=layer.eps)

    def convolution(self, rows: str, layer: nn.Conv1d) -> str:
        """Add a convolution, as each unit beside its two neighbours times one matrix."""
        states = self.by_sentence(rows)
        before, after = (self.node("Pad", states, [0, shift, 0, 0, -shift, 0]) for shift in (1, -1))
        windows = self.by_unit(self.node("Concat", before, states, after, axis=2))
        assert layer.bias is not None
        return self.node("Gemm", windows, layer.weight.permute(2, 1, 0).flatten(0, 1), layer.bias)

    def attention(self, rows: str, layer: Attention) -> str:
        """Add attention, with the keys' matrix folded into the queries', and the values' into the output's.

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

    def _name(self, value: Any) -> str:
        return super()._name(value.detach().cpu().numpy() if isinstance(value, Tensor) else value)


@torch.no_grad()
def export(network: Tagger, path: Path) -> None:
    """Write the network as one ONNX file. Where a site's probability is not above the input `floor`, shares are 0."""
    graph, choices = _Graph(network.projection.out_features), min(_CHOICES, network.tag.out_features)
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


def _states(graph: _Graph, network: Tagger) -> str:
    """Add the nodes that compute what `Tagger.read` does."""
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
