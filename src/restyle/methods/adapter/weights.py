"""The adapter's file. For each matrix W of the base it has two thin ones, and the network uses W + upᵀ · down."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

ADAPTER = "adapter.safetensors"
Matrices = dict[str, NDArray[np.float32]]


def quantized(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Round a matrix to 8 bits, and return for each row what to divide it by."""
    scale = 127 / np.maximum(np.abs(matrix).max(1), np.float32(1e-12))
    return np.rint(matrix * scale[:, None]).astype(np.int8), scale


def write_adapter(path: Path, matrices: Matrices) -> None:
    """Store the matrices `NAME.down`, [rank, inputs], and `NAME.up`, [rank, outputs], in 8 bits."""
    stored = {}
    for name, matrix in matrices.items():
        stored[name], stored[f"{name}_scale"] = quantized(matrix)
    path.write_bytes(save(stored))


def read_adapter(path: Path) -> Matrices:
    stored = load_file(path)
    return {name: stored[name] / stored[f"{name}_scale"][:, None] for name in stored if not name.endswith("_scale")}
