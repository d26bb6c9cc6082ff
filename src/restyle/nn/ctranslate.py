"""Opening a network on CTranslate2."""

import ctypes
import os
from collections.abc import Callable
from functools import cache
from typing import Any

import ctranslate2

from restyle.core.errors import RestyleError
from restyle.core.processes import asked_threads
from restyle.core.terminal import tell

_CUBLAS = "cublas64_12.dll" if os.name == "nt" else "libcublas.so.12"


def _has_cublas() -> bool:
    """Return whether cuBLAS 12 loads. CTranslate2 tries only at its first product, and torch may bring only 13."""
    try:
        ctypes.CDLL(_CUBLAS)
    except OSError:
        return False
    return True


def placement(device: str) -> dict[str, Any]:
    """Return the library's options for a device as torch names it, and for the threads of `OMP_NUM_THREADS`."""
    kind, _, index = device.partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal():
        raise RestyleError(f"This model runs on cpu, cuda or cuda:N, and not on '{device}'.")
    if kind == "cuda" and int(index or 0) >= ctranslate2.get_cuda_device_count():
        tell(f"warning: CTranslate2 finds no device {device}, so this model runs on the CPU.")
        kind, index = "cpu", ""
    if kind == "cuda" and not _has_cublas():
        tell(f"warning: CTranslate2 needs {_CUBLAS} of CUDA 12, which cannot be loaded, so this model runs on the CPU.")
        kind, index = "cpu", ""
    return {"device": kind, "device_index": int(index or 0), "intra_threads": asked_threads() or 0}


def per_process(open_network: Callable[[], Any]) -> Callable[[], Any]:
    """Open it now, and again in a forked process, which lacks the threads that the first one waits for."""
    opened = cache(lambda _process: open_network())
    opened(os.getpid())
    return lambda: opened(os.getpid())
