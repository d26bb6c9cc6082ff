"""Adding an adapter to its base network, and saving the sum in 8 bits. Nothing here needs torch."""

import shutil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from restyle.core.storage import read_json
from restyle.methods.adapter.graphs import write_graphs
from restyle.methods.adapter.weights import Matrices, norm_before


class MergedWeights:
    """The weights of the base network with the adapter added, each read when it is asked for."""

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


def require_mergeable(base: Path) -> None:
    """Raise a ValueError, before any training, for a network that `merge` could not save."""
    if read_json(base / "config.json").get("feed_forward_proj") != "gated-gelu":
        raise ValueError("it is no T5 of version 1.1, as Flan-T5 and mT5 are")
    if lacking := [name for name in ("model.safetensors", "tokenizer.json") if not (base / name).is_file()]:
        raise ValueError(f"it has no {lacking[0]}")


def merge(base: Path, adapter: Matrices, folder: Path, *, rounded: bool = True) -> None:
    """Write the network and its tokeniser into `folder`. Unless it is `rounded` to 8 bits, it is in float32."""
    write_graphs(read_json(base / "config.json"), MergedWeights(base, adapter), folder, rounded=rounded)
    shutil.copyfile(base / "tokenizer.json", folder / "tokenizer.json")
