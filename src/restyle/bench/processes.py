"""Starting measuring processes. A library fixes its threads as it loads, and a cold start needs a new process."""

import json
import os
import subprocess
import sys
from tempfile import TemporaryFile
from time import perf_counter
from typing import Any

from restyle.bench.systems import CONVERTED_KIND, PEER_KIND, System
from restyle.core.errors import RestyleError

_JOBS = "restyle.bench.jobs"


class MissingLibraryError(RestyleError):
    """What was to be measured needs a library that is not installed."""


def run_job(job: str, arguments: dict[str, Any], threads: int = 1) -> dict[str, Any]:
    """Call the function `job` of `restyle.bench.jobs` in a process of its own."""
    result = dict(json.loads(_run([_JOBS, job], json.dumps(arguments), threads)[1]))
    if "missing" in result:
        raise MissingLibraryError(f"needs {result['missing']}, which is not installed")
    if "error" in result:
        raise RestyleError(result["error"])
    return result


def seconds_to_first_output(system: System, device: str, text: str, to: str) -> float:
    """From starting `restyle transfer` or, for what that cannot run, a script that rewrites one sentence."""
    if device == "cpu" and system.kind not in (PEER_KIND, CONVERTED_KIND):
        return _run(["restyle", "transfer", f"--model={system.folder}", f"--to={to}"], f"{text}\n", 1)[0]
    return _run([_JOBS, "first_output"], json.dumps({"system": system, "device": device, "text": text, "to": to}), 1)[0]


def environment(threads: int) -> dict[str, str]:
    """The variables of a measuring process."""
    limits = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    return os.environ | limits


def _run(module: list[str], given: str, threads: int) -> tuple[float, bytes]:
    """The seconds until the first line of output, and that line."""
    with TemporaryFile() as source, TemporaryFile() as errors:
        source.write(given.encode())
        source.seek(0)
        start = perf_counter()
        with subprocess.Popen(
            [sys.executable, "-P", "-m", *module],
            env=environment(threads),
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
