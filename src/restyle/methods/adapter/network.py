"""A frozen T5 with a low-rank adapter on each matrix (Hu et al. 2022), for training."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from restyle.methods.adapter.weights import Matrices

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_GAIN = 2.0
"""Multiplies the adapter's output. It is the paper's α / r."""


def _to_8_bits(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Round each row to 8 bits, and return what to multiply it by, as [rows, 1]."""
    step = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-30) / 127
    return (rows / step).round_().to(torch.int8), step


class _Product(torch.autograd.Function):
    """Multiplies by a frozen 8-bit matrix in integers, forwards and backwards. The gradient ignores the rounding."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, steps: Tensor) -> Tensor:
        context.save_for_backward(weight, steps)
        rounded, own = _to_8_bits(rows)
        return torch._int_mm(rounded, weight.t()).float().mul_(own).mul_(steps)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        weight, steps = context.saved_tensors
        rounded, own = _to_8_bits(gradient * steps)
        return torch._int_mm(rounded, weight).float().mul_(own), None, None


class Adapter(nn.Module):
    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.empty(rank, inputs).uniform_(-(inputs**-0.5), inputs**-0.5))
        self.up = nn.Parameter(torch.zeros(rank, outputs))


class AdaptedLinear(nn.Module):
    def __init__(self, weight: Tensor, adapter: Adapter | None, *, eight_bits: bool) -> None:
        super().__init__()
        self.adapter, self.steps = adapter, None
        if eight_bits:
            weight, steps = _to_8_bits(weight)
            self.steps = steps.flatten()
        self.weight = nn.Buffer(weight)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        outputs = rows @ self.weight.t() if self.steps is None else _Product.apply(rows, self.weight, self.steps)
        if self.adapter:
            outputs = outputs.addmm_(rows @ self.adapter.down.t(), self.adapter.up, alpha=_GAIN)
        return outputs.unflatten(0, inputs.shape[:-1])


def has_fast_integers(device: torch.device) -> bool:
    """Return whether torch multiplies 8-bit matrices quickly there. Elsewhere it is far slower than with floats."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_vnni"))


class AdaptedNetwork:
    def __init__(self, base: Path, rank: int, device: torch.device, *, eight_bits: bool) -> None:
        t5 = transformers.T5ForConditionalGeneration.from_pretrained(base, use_safetensors=True, dtype=torch.float32)
        t5.requires_grad_(False).eval()
        self._named: dict[str, Adapter] = {}
        for name in [name for name, module in t5.named_modules() if isinstance(module, nn.Linear)]:
            weight = t5.get_submodule(name).weight.detach()
            if name != "lm_head":
                self._named[name] = Adapter(weight.shape[1], weight.shape[0], rank)
            t5.set_submodule(name, AdaptedLinear(weight, self._named.get(name), eight_bits=eight_bits))
        for name in [name for name, _ in t5.named_modules() if name.endswith(".act")]:
            t5.set_submodule(name, nn.GELU(approximate="tanh"))  # The library spells this out in eight passes.
        self.t5 = t5.to(device)
        self.adapters = nn.ModuleList(self._named.values())
        """All that is trained, and so all that a checkpoint holds."""

    def matrices(self) -> Matrices:
        return {
            f"{name}.{part}": matrix.detach().cpu().numpy()
            for name, adapter in self._named.items()
            for part, matrix in (("down", adapter.down), ("up", adapter.up * _GAIN))
        }

    @torch.no_grad()
    def start_from(self, matrices: Matrices) -> None:
        for name, adapter in self._named.items():
            adapter.down.copy_(torch.from_numpy(matrices[f"{name}.down"]))
            adapter.up.copy_(torch.from_numpy(matrices[f"{name}.up"]) / _GAIN)
