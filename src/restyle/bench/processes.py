"""Starting measuring processes, and describing their machine.

A library fixes its threads as it loads, and a cold start needs a new process.
"""

import hashlib
import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib.metadata import distributions
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryFile
from time import perf_counter
from typing import Any

from restyle.bench.systems import CONVERTED_KIND, GENERATOR_KIND, PEER_KIND, System
from restyle.core.errors import RestyleError
from restyle.core.storage import write_lines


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


_JOBS = "restyle.bench.jobs"


class MissingLibraryError(RestyleError):
    """What was to be measured needs a library that is not installed."""


def run_job(job: str, arguments: dict[str, Any], threads: int = 1, variables: Mapping[str, str] = {}) -> dict[str, Any]:
    """Call the function `job` of `restyle.bench.jobs` in a process of its own."""
    result = dict(json.loads(_run([_JOBS, job], json.dumps(arguments), environment(threads) | dict(variables))[1]))
    if "missing" in result:
        raise MissingLibraryError(f"needs {result['missing']}, which is not installed")
    if "error" in result:
        raise RestyleError(result["error"])
    return result


def seconds_to_first_output(system: System, device: str, text: str, to: str, variables: Mapping[str, str]) -> float:
    """Time from starting `restyle transfer` or, for what that cannot run, a script that rewrites one sentence."""
    variables = environment(1) | dict(variables)
    if device == "cpu" and system.kind not in (PEER_KIND, CONVERTED_KIND, GENERATOR_KIND):
        return _run(["restyle", "transfer", f"--model={system.folder}", f"--to={to}"], f"{text}\n", variables)[0]
    return _run(
        [_JOBS, "first_output"], json.dumps({"system": system, "device": device, "text": text, "to": to}), variables
    )[0]


def environment(threads: int) -> dict[str, str]:
    """Return the environment variables of a measuring process."""
    limits = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    return os.environ | limits


def _run(module: list[str], given: str, variables: Mapping[str, str]) -> tuple[float, bytes]:
    """Run a module, and return the seconds until its first line of output, and that line."""
    with TemporaryFile() as source, TemporaryFile() as errors:
        source.write(given.encode())
        source.seek(0)
        start = perf_counter()
        with subprocess.Popen(
            [sys.executable, "-P", "-m", *module],
            env=variables,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process:
            assert process.stdout
            line, seconds = process.stdout.readline(), perf_counter() - start
            process.communicate()
        if process.returncode:
            errors.seek(0)
            last = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise RestyleError(f"The measuring process '{' '.join(module)}' ended with {process.returncode}: {last}")
    return seconds, line


def time_large_file(
    system: System, sentences: Sequence[str], lines: int, to: str, workers: Sequence[int], folder: Path
) -> list[dict[str, Any]]:
    """Time the command from its start to its end, with one thread for each worker."""
    write_lines(source := folder / "large.txt", islice(cycle(sentences), lines))
    rows, digests = [], []
    for count in workers:
        options = [f"--model={system.folder}", f"--to={to}", f"--input={source}", f"--workers={count}"]
        command, start = [sys.executable, "-P", "-m", "restyle", "transfer", *options], perf_counter()
        result = subprocess.run(command, env=environment(count), capture_output=True)
        seconds = round(perf_counter() - start, 2)
        if result.returncode:
            raise RestyleError(f"restyle transfer failed on a large file: {result.stderr.decode(errors='replace')}")
        digests.append(hashlib.sha256(result.stdout).digest())
        same = digests[-1] == digests[0]
        rows.append({"system": system.name, "lines": lines, "workers": count, "seconds": seconds, "same_output": same})
    return rows
