"""Device assignment, on made-up devices."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack

import pytest

from restyle.pipeline.gpus import SLOTS, claim, visible_gpus

SHARED, WHOLE = SLOTS["shared"], SLOTS["whole"]


def test_large_jobs_get_a_device_each_and_small_ones_fill_one_before_the_next(tmp_path):
    with ExitStack() as jobs:
        sizes = [SHARED, WHOLE, SHARED, WHOLE, SHARED, SHARED, SHARED]
        assert "".join(jobs.enter_context(claim("abcd", size, tmp_path)) for size in sizes) == "abacaad"


def test_a_job_waits_for_a_device_until_its_holder_is_killed(tmp_path):
    def take():
        with claim(["7"], SHARED, tmp_path / ".snakemake/gpus") as device:
            return device

    job = ["sh", "-c", "echo $CUDA_VISIBLE_DEVICES; read line"]
    command, pipe = [sys.executable, "-m", "restyle.pipeline.gpus", "7", str(WHOLE), *job], subprocess.PIPE
    with ThreadPoolExecutor() as pool, subprocess.Popen(command, cwd=tmp_path, stdin=pipe, stdout=pipe) as holder:
        assert [holder.stdout.readline(), holder.stdout.readline()] == [b"Given GPU 7\n", b"7\n"]
        waiting = pool.submit(take)
        assert not wait([waiting], timeout=0.5).done
        holder.kill()
        assert waiting.result(timeout=60) == "7"


@pytest.mark.parametrize(("listed", "found"), [("2, 0", ["2", "0"]), ("", []), ("-1", []), ("1,-1,2", ["1"])])
def test_cudas_own_variable_chooses_the_devices(monkeypatch, listed, found):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", listed)
    assert visible_gpus() == found


@pytest.mark.parametrize(("answer", "found"), [("echo GPU-a; echo GPU-b", ["GPU-a", "GPU-b"]), ("echo no; exit 9", [])])
def test_otherwise_the_driver_is_asked(monkeypatch, tmp_path, answer, found):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert visible_gpus() == []
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{answer}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert visible_gpus() == found
