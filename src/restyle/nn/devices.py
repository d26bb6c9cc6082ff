"""Where to compute, and with which random numbers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from restyle.core.errors import RestyleError
from restyle.nn.settings import RuntimeSettings

CPU = torch.device("cpu")


def choose_device(runtime: RuntimeSettings) -> torch.device:
    """CUDA where there is one, unless the settings say otherwise. Also applies the switch for deterministic runs."""
    if runtime.deterministic:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
    if runtime.device == "cuda" and not torch.cuda.is_available():
        raise RestyleError("runtime.device is cuda, but torch finds no GPU. Set it to auto or cpu.")
    return torch.device("cuda" if runtime.device != "cpu" and torch.cuda.is_available() else "cpu")


def device_of(module: nn.Module) -> torch.device:
    """Where the module's weights are."""
    return next(module.parameters()).device


def mixed_precision(device: torch.device) -> torch.autocast:
    """bf16 on a GPU that has it, and full precision elsewhere."""
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda" if native else "cpu", torch.bfloat16, enabled=native)


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """A confident softmax is full of denormal numbers, which a CPU multiplies many times more slowly than zeros."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def reseed(device: torch.device, *key: int) -> None:
    """Make torch's next random numbers depend on `key` alone."""
    seed = int(np.random.SeedSequence(key).generate_state(1)[0])
    # torch.manual_seed would also visit every other kind of device, which is too slow for each step.
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
