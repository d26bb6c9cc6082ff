"""A frozen T5 with a low-rank adapter on each matrix (Hu et al. 2022), for training."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from restyle.methods.adapter.weights import Matrices, norm_before

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_GAIN = 2.0
"""Multiplies the adapter's output. It is the paper's α / r."""
_TINY, _MOST_SMOOTHING = 1e-9, 32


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
    def __init__(self, weight: Tensor, adapter: Adapter | None) -> None:
        super().__init__()
        self.weight: Tensor = nn.Buffer(weight)
        self.adapter = adapter
        self.steps: Tensor | None = None

    def round_to_8_bits(self) -> None:
        self.weight, steps = _to_8_bits(self.weight)
        self.steps = steps.flatten()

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
    """Its methods are called in the order in which they stand here, and each may be left out."""

    def __init__(self, base: Path, rank: int, device: torch.device) -> None:
        t5 = transformers.T5ForConditionalGeneration.from_pretrained(base, use_safetensors=True, dtype=torch.float32)
        t5.requires_grad_(False).eval()
        self._linears, self._smoothing = dict[str, AdaptedLinear](), dict[str, Tensor]()
        for name, module in list(t5.named_modules()):
            if isinstance(module, nn.Linear):
                adapter = None if name == "lm_head" else Adapter(module.in_features, module.out_features, rank)
                self._linears[name] = AdaptedLinear(module.weight.detach(), adapter)
                t5.set_submodule(name, self._linears[name])
            elif name.endswith(".act"):
                t5.set_submodule(name, nn.GELU(approximate="tanh"))  # The library spells this out in eight passes.
        self.t5 = t5.to(device)
        self._named = {name: linear.adapter for name, linear in self._linears.items() if linear.adapter}
        self.adapters = nn.ModuleList(self._named.values())
        """All that is trained, and so all that a checkpoint holds."""

    @torch.no_grad()
    def start_from(self, matrices: Matrices) -> None:
        for name, adapter in self._named.items():
            adapter.down.copy_(torch.from_numpy(matrices[f"{name}.down"]))
            adapter.up.copy_(torch.from_numpy(matrices[f"{name}.up"]) / _GAIN)

    @torch.no_grad()
    def smooth(self, run: Callable[[], object]) -> None:
        """Scale down the features that are large while `run` uses the network, and their weights up (Xiao et al. 2023).

        A few features of a T5 are some thirty times the size of the rest, which 8 bits would then round coarsely.
        """
        readers, peaks = dict[str, list[AdaptedLinear]](), dict[nn.Module, Tensor]()
        for name, linear in self._linears.items():
            if norm := norm_before(name):
                readers.setdefault(norm, []).append(linear)

        def record(module: nn.Module, _inputs: object, outputs: Tensor) -> None:
            peaks[module] = outputs.abs().amax((0, 1)).clamp(min=peaks.get(module, _TINY))

        hooks = [self.t5.get_submodule(norm).register_forward_hook(record) for norm in readers]
        run()
        for hook, (norm, linears) in zip(hooks, readers.items(), strict=True):
            hook.remove()
            module = self.t5.get_submodule(norm)
            ratio = peaks[module] / torch.stack([linear.weight.abs().amax(0) for linear in linears]).amax(0)
            scale = self._smoothing[norm] = (ratio / ratio.median()).sqrt().clamp(1, _MOST_SMOOTHING)
            module.weight.div_(scale)
            for linear in linears:
                linear.weight = linear.weight * scale
                if linear.adapter:
                    linear.adapter.down.mul_(scale)

    def round_to_8_bits(self) -> None:
        for linear in self._linears.values():
            linear.round_to_8_bits()

    def matrices(self) -> Matrices:
        found = {f"{norm}.smoothing": scale[None] for norm, scale in self._smoothing.items()}
        for name, adapter in self._named.items():
            found[f"{name}.down"] = adapter.down / self._smoothing.get(norm_before(name) or "", 1)
            found[f"{name}.up"] = adapter.up * _GAIN
        return {name: matrix.detach().cpu().numpy() for name, matrix in found.items()}
