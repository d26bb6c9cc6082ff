"""Sharing one machine's GPUs among parallel jobs.

`python -m restyle.pipeline.gpus DEVICES SLOTS COMMAND...` runs the command on one of the devices.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from filelock import FileLock, Timeout

SLOTS = {"none": 0, "shared": 1, "whole": 4}
"""How much of a device a stage takes."""


def visible_gpus() -> list[str]:
    """Return the devices that CUDA_VISIBLE_DEVICES lists or, where it is not set, all of the machine's."""
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if listed is not None:
        names = (name.strip() for name in listed.split(","))
        return list(takewhile(lambda name: name and not name.startswith("-"), names))  # As CUDA reads the list.
    if not shutil.which("nvidia-smi"):
        return []
    # By UUID, since nvidia-smi and CUDA can number the devices differently.
    found = subprocess.run(["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True)
    return [] if found.returncode else found.stdout.split()


@contextmanager
def claim(devices: Sequence[str], slots: int, folder: Path) -> Iterator[str]:
    """Wait for a device with room, and hold it. A slot is a lock in `folder`, so a killed job frees its own."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        while (device := _take(devices, slots, folder, held)) is None:
            time.sleep(0.2)
        yield device


def _take(devices: Sequence[str], slots: int, folder: Path, held: ExitStack) -> str | None:
    with FileLock(folder / "choosing"):
        free = [_free_slots(folder, number) for number in range(len(devices))]
        fitting = [number for number, locks in enumerate(free) if len(locks) >= slots]
        if not fitting:
            return None
        # The fullest device that fits, so that small jobs leave whole devices to large ones.
        chosen = min(fitting, key=lambda number: len(free[number]))
        for lock in free[chosen][:slots]:
            held.enter_context(lock)
        return devices[chosen]


def _free_slots(folder: Path, device: int) -> list[FileLock]:
    free = []
    for slot in range(SLOTS["whole"]):
        with suppress(Timeout), FileLock(folder / f"{device}-{slot}", timeout=0) as lock:
            free.append(lock)
    return free


if __name__ == "__main__":
    with claim(sys.argv[1].split(","), int(sys.argv[2]), Path(".snakemake", "gpus")) as gpu:
        print(f"Given GPU {gpu}", flush=True)
        sys.exit(subprocess.run(sys.argv[3:], env={**os.environ, "CUDA_VISIBLE_DEVICES": gpu}).returncode)
