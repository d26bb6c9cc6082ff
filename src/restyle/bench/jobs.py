"""What a measuring process does. It reads one job as JSON on standard input, and prints the result as JSON."""

import json
import re
import sys
from collections.abc import Callable
from functools import partial
from operator import eq
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from restyle.bench.systems import GENERATORS, PEERS, System, corpus_of, open_system
from restyle.core.errors import RestyleError

Result = dict[str, Any]


def gpu() -> Result:
    import torch

    return {"gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None}


def peers(source: str, folders: dict[str, str], texts: list[str], to: str) -> Result:
    """Convert the `ar` model, and give the % of `texts` for which each conversion writes the same."""
    from restyle.bench.conversion import convert
    from restyle.bench.engines import Peer
    from restyle.methods.nar.model import NarModel

    expected, agreement = NarModel.load(Path(source)).transfer(texts, to), {}
    for name, folder in folders.items():
        convert(Path(source), Path(folder), PEERS[name])
        agreement[name] = _percent_equal(Peer(Path(folder)).transfer(texts, to), expected)
    return {"agreement": agreement}


def generators(source: str, folders: dict[str, str], texts: list[str], to: str) -> Result:
    """Convert an adapter, and give the % of `texts` for which each greedy conversion writes what float32 does."""
    from restyle.bench.generator_conversion import convert_generator
    from restyle.bench.generators import open_generator

    with TemporaryDirectory() as scratch:
        convert_generator(Path(source), exact := Path(scratch, "float32"), None, rounded=False)
        expected, agreement = open_generator(exact).transfer(texts, to), {}
    for name, folder in folders.items():
        convert_generator(Path(source), Path(folder), GENERATORS[name])
        if GENERATORS[name] in (None, 1):
            agreement[name] = _percent_equal(open_generator(Path(folder)).transfer(texts, to), expected)
    return {"agreement": agreement}


def _percent_equal(outputs: list[str], expected: list[str]) -> float:
    return round(100 * sum(map(eq, outputs, expected)) / len(expected), 1)


def first_output(system: list[str], device: str, text: str, to: str) -> Result:
    return {"output": open_system(System(*system), to, device)([text])[0]}


def memory(system: list[str], device: str, texts: list[str], to: str) -> Result:
    """Measure the peak memory of a process that opens the model and rewrites `texts` in one call."""
    open_system(System(*system), to, device)(texts)
    # getrusage would count the memory of the process that started this one.
    status = Path("/proc/self/status")
    peak = re.search(r"VmHWM:\s*(\d+) kB", status.read_text()) if status.exists() else None
    result = {"peak_memory_mb": round(int(peak[1]) * 1024 / 1e6, 1) if peak else None}
    if device == "cuda":
        import torch

        result["peak_gpu_memory_mb"] = round(torch.cuda.max_memory_allocated() / 1e6, 1)
    return result


def speed(
    systems: list[list[str]], device: str, threads: int, workload: list[Any], to: str, lengths: bool, seconds: float
) -> Result:
    from restyle.bench.plan import Workload
    from restyle.bench.timing import time_systems

    opened = {system[0]: open_system(System(*system), to, device, threads) for system in systems}
    return {"systems": time_systems(opened, Workload(*workload), seconds, lengths=lengths, workers=threads > 1)}


def scale(systems: dict[str, list[str]], described_by: list[str], texts: list[str], to: str, seconds: float) -> Result:
    """Time each task's system on a small and a large input. Preprocessing takes its tokeniser from `described_by`."""
    from restyle.bench.timing import preprocess, scaling

    tasks: dict[str, Callable[[list[str]], object]] = {
        "preprocessing": partial(preprocess, corpus_of(System(*described_by))),
        **{task: open_system(System(*system), to) for task, system in systems.items()},
    }
    return {task: scaling(run, texts, seconds / len(tasks)) for task, run in tasks.items()}


def copies(seconds: float) -> Result:
    from restyle.bench.copies import time_copies

    return {"rows": list(time_copies(seconds))}


_JOBS: dict[str, Callable[..., Result]] = {
    job.__name__: job for job in (gpu, peers, generators, first_output, memory, speed, scale, copies)
}


def _answer(job: str, arguments: dict[str, Any]) -> Result:
    try:
        return _JOBS[job](**arguments)
    except (ModuleNotFoundError, RestyleError) as error:
        cause = error.__context__ if isinstance(error, RestyleError) else error
        return {"missing": cause.name} if isinstance(cause, ModuleNotFoundError) else {"error": str(error)}


if __name__ == "__main__":
    print(json.dumps(_answer(sys.argv[1], json.load(sys.stdin))), flush=True)
