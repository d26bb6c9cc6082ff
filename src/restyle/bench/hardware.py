"""The machine and the libraries that a run's figures belong to."""

import os
import platform
import re
from importlib.metadata import distributions
from pathlib import Path
from typing import Any


def describe_hardware(gpu: str | None) -> dict[str, Any]:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return {
        "cpu": name[1] if name else platform.processor() or platform.machine(),
        "cores": len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count(),
        "gpu": gpu,
        "platform": f"{platform.system()} {platform.machine()}",
        "versions": {"python": platform.python_version()}
        | {
            name: found.version
            for name in ("torch", "onnxruntime", "ctranslate2")
            for found in distributions(name=name)
        },
    }
