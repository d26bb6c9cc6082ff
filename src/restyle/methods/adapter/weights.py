"""The adapter's file. For each matrix W of the base it has two thin ones, and the network uses W + upᵀ · down.

It may also hold a `smoothing` for each normalisation, which changes no result but makes 8-bit products more exact.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

ADAPTER = "adapter.safetensors"
Matrices = dict[str, NDArray[np.float32]]


def norm_before(matrix: str) -> str | None:
    """Name the normalisation whose output this matrix of a T5 reads, if it reads one's."""
    if matrix == "lm_head":
        return "decoder.final_layer_norm"
    if matrix.endswith(("EncDecAttention.k", "EncDecAttention.v")):
        return "encoder.final_layer_norm"
    return f"{matrix.rsplit('.', 2)[0]}.layer_norm" if matrix.endswith((".q", ".k", ".v", ".wi_0", ".wi_1")) else None


def quantized(matrix: NDArray[np.float32], most: int = 127) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Round a matrix to whole numbers of at most `most`, and return for each row what to divide it by."""
    scale = most / np.maximum(np.abs(matrix).max(1), np.float32(1e-12))
    return np.rint(matrix * scale[:, None]).astype(np.int8), scale


def write_adapter(path: Path, matrices: Matrices) -> None:
    """Store `NAME.down`, [rank, inputs], `NAME.up`, [rank, outputs], and `NAME.smoothing`, [1, width], in 8 bits."""
    stored = dict[str, NDArray[Any]]()
    for name, matrix in matrices.items():
        stored[name], stored[f"{name}_scale"] = quantized(matrix)
    path.write_bytes(save(stored))


def read_adapter(path: Path) -> Matrices:
    stored = load_file(path)
    return {name: stored[name] / stored[f"{name}_scale"][:, None] for name in stored if not name.endswith("_scale")}
