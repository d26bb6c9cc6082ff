"""`restyle transfer` on one large file, with each number of worker processes."""

import hashlib
import subprocess
import sys
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter
from typing import Any

from restyle.bench.processes import environment
from restyle.bench.systems import System
from restyle.core.errors import RestyleError
from restyle.store.atomic import write_lines


def time_large_file(
    system: System, sentences: Sequence[str], lines: int, to: str, workers: Sequence[int], folder: Path
) -> list[dict[str, Any]]:
    """From starting the command to its end. Each run has one thread for each worker."""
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
