"""Exporting a torch module to ONNX."""

import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn


def trace(network: nn.Module, inputs: dict[str, Tensor], path: Path, description: str = "") -> None:
    """Write the graph of one call with these inputs, so that each of their dimensions may vary."""
    sizes = {name: {axis: f"{name}{axis}" for axis in range(tensor.dim())} for name, tensor in inputs.items()}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(), tuple(inputs.values()), path, input_names=list(inputs), dynamic_axes=sizes, dynamo=False
        )
    graph = onnx.load(path)
    graph.doc_string = description
    onnx.save(graph, path)
