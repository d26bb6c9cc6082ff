"""Tracing a network of ours into an ONNX file."""

import logging
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from restyle.core.errors import RestyleError
from restyle.methods.nar.decoding import decode_length_candidates
from restyle.methods.nar.exported import EXPORT_KIND, ExportDescription
from restyle.methods.nar.model import NarModel
from restyle.store.model_folder import create_model_folder
from restyle.text.vocabulary import END, PAD, UNK


class Decoding(nn.Module):
    """From source tokens to output tokens, with the choice of length."""

    def __init__(self, model: NarModel, style: int) -> None:
        super().__init__()
        self.network, self.style, self.settings = model.network, style, model.settings.decoding

    def forward(self, tokens: Tensor) -> Tensor:
        return decode_length_candidates(self.network, self.network.encode(tokens), self.style, self.settings)


def trace(network: nn.Module, inputs: dict[str, Tensor], path: Path, precision: str = "float32") -> None:
    """Every dimension of the inputs may vary."""
    sizes = {name: dict(enumerate(("batch", "length")[: tensor.dim()])) for name, tensor in inputs.items()}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(), tuple(inputs.values()), path, input_names=list(inputs), dynamic_axes=sizes, dynamo=False
        )
    if precision == "int8":
        logging.disable(logging.WARNING)  # The quantiser gives advice.
        quantize_dynamic(path, path, op_types_to_quantize=["MatMul"])
        logging.disable(logging.NOTSET)


def export_nar(source: Path, destination: Path, precision: str = "int8") -> None:
    """Make the folder that `ExportedNar` opens, with a graph for each style."""
    model = NarModel.load(source)
    if model.settings.autoregressive or model.settings.iterative:
        raise RestyleError(f"{source} decodes in several passes, and only a single pass is exported.")
    tokens = torch.tensor([[UNK, UNK, UNK, END], [UNK, END, PAD, PAD]])
    description = ExportDescription(corpus=model.corpus)
    with create_model_folder(destination, EXPORT_KIND, description, model.vocabulary) as draft:
        for style in range(len(model.corpus.styles)):
            trace(Decoding(model, style), {"tokens": tokens}, draft / f"{style}.onnx", precision)
