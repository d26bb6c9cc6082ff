"""Where to compute, and with which random numbers."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.nn.settings import RuntimeSettings

CPU = torch.device("cpu")
_LEAST_DRIVER = {"12": 525, "13": 580}
"""Each major version of CUDA needs at least this NVIDIA driver."""


def choose_device(runtime: RuntimeSettings, *, needs_gpu: bool = False) -> torch.device:
    """Choose CUDA where it works, unless the settings say otherwise. Also apply the switch for deterministic runs.

    With `needs_gpu`, `auto` does not fall back to the CPU.
    """
    if runtime.deterministic:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
    if runtime.device == "cpu":
        return CPU
    if torch.cuda.is_available() and not _kernel_fault():
        return torch.device("cuda")
    if runtime.device == "cuda" or needs_gpu:
        asked = "runtime.device is cuda" if runtime.device == "cuda" else "grid.needs_gpu is true"
        raise RestyleError(
            f"{asked}, but torch finds no GPU that it can use. {why_no_gpu()} For the CPU, set runtime.device to cpu."
        )
    if torch.cuda.is_available():
        tell(f"warning: {why_no_gpu()} Computing on the CPU.")
    return CPU


def _kernel_fault() -> str | None:
    """Return the error of a first sum on the GPU. torch lists a card even where its build has no code for it."""
    try:
        (torch.ones(2, device="cuda") + 1).sum().item()
    except RuntimeError as error:
        return str(error).partition("\n")[0].rstrip(".")
    return None


def why_no_gpu() -> str:
    """Return the likeliest cause, in a sentence or two, where torch cannot use CUDA."""
    if torch.cuda.is_available() and (fault := _kernel_fault()):
        return f"torch {torch.__version__} cannot compute on this GPU ({fault}). Install a build that supports it."
    if not (cuda := torch.version.cuda):
        return f"torch {torch.__version__} was built without CUDA. Install a CUDA build."
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None and listed.strip()[:1] in ("", "-"):
        return f"CUDA_VISIBLE_DEVICES is '{listed}', which hides every GPU."
    if not shutil.which("nvidia-smi"):
        return "This machine has no nvidia-smi, so it seems to have no NVIDIA driver."
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True)
    said = (answer.stdout + answer.stderr).strip().partition("\n")[0]
    if answer.returncode or not (driver := said.partition(".")[0]).isdecimal():
        return f"nvidia-smi finds none either: {said.rstrip('.') or 'it lists nothing'}."
    if int(driver) < (least := _LEAST_DRIVER.get(cuda.partition(".")[0], 0)):
        return (
            f"torch {torch.__version__} was built for CUDA {cuda}, which needs NVIDIA driver {least} or later, and "
            f"this machine has {said}. Update the driver, or install a build of torch for an earlier CUDA."
        )
    return f"Driver {said} lists one, so check CUDA_VISIBLE_DEVICES ({listed or 'not set'}) and access to /dev/nvidia*."


def describe_device(device: torch.device) -> str:
    """Return a line for a log, which gives the cause where torch could not have used a GPU."""
    if device.type == "cuda":
        return f"Computing on {torch.cuda.get_device_name(device)}."
    return "Computing on the CPU." + ("" if torch.cuda.is_available() else f" {why_no_gpu()}")


def device_of(module: nn.Module) -> torch.device:
    return next(module.parameters()).device


def half_precision(device: torch.device) -> torch.autocast:
    """Use bfloat16 where the device has instructions for it. Only the pretrained networks are large enough to gain."""
    if device.type == "cuda":
        # On an H100 torch prefers cuDNN for attention in bf16, which plans anew for every length of sentence.
        torch.backends.cuda.enable_cudnn_sdp(False)
        return torch.autocast("cuda", torch.bfloat16, enabled=torch.cuda.is_bf16_supported(including_emulation=False))
    native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=native)


@contextmanager
def training_arithmetic() -> Iterator[None]:
    """Give up a little precision for speed, in ways that training does not notice.

    A CPU flushes denormal numbers to zero: a confident softmax is full of them, and it multiplies them very slowly.
    A GPU multiplies matrices in TensorFloat-32.
    """
    before, torch.backends.cuda.matmul.allow_tf32 = torch.backends.cuda.matmul.allow_tf32, True
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.backends.cuda.matmul.allow_tf32 = before


def reseed(device: torch.device, *key: int) -> None:
    """Make torch's next random numbers depend on `key` alone."""
    seed = int(np.random.SeedSequence(key).generate_state(1)[0])
    # torch.manual_seed would also visit every other kind of device, which is too slow for each step.
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
