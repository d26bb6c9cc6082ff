"""A long run checks its file first, shows its progress, resumes, and leaves nothing behind when it is killed."""

import fcntl
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
from pathlib import Path

import psutil
import pytest

from restyle import RestyleError
from restyle.api.model import Model
from restyle.cli.transfer import transfer
from support import wait_for

LINES = [f"The secret soup at table {number} was awful." for number in range(7000)]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RESTYLE_CACHE", str(tmp_path / "cache"))
    Path("in.txt").write_text("\n".join(LINES))


@pytest.fixture
def batches(monkeypatch):
    """The size of each batch that the model rewrote. Ctrl-C comes once the list has as many as its first item says."""
    sizes, real = [None], Model.rewrite_passages

    def rewrite(self, passages, *rest):
        if passages and len(sizes) - 1 == sizes[0]:
            raise KeyboardInterrupt
        sizes.extend([len(passages)] * bool(passages))
        return real(self, passages, *rest)

    monkeypatch.setattr(Model, "rewrite_passages", rewrite)
    return sizes


def rewrite(file="in.txt", output="out.txt", **options):
    transfer(**{"to": "positive", "model": Path("fast"), "workers": 1, **options}, file=Path(file), output=Path(output))
    return Path(output).read_text()


def files():
    return [file for file in Path().rglob("*") if file.is_file() and file.name != "in.txt"]


@pytest.mark.parametrize(
    ("last", "output", "message"),
    [("a,b,c", "out.csv", "3 cells"), ("1," + "a" * 40_000, "out.xlsx", "32,767")],
    ids=["row", "cell"],
)
def test_a_fault_at_the_end_is_found_before_any_work(batches, last, output, message):
    Path("in.csv").write_text("id,text\n" + "".join(f"1,{line}\n" for line in LINES[:2500]) + last)
    with pytest.raises(RestyleError, match=message):
        rewrite("in.csv", output, column="text")
    assert batches == [None]


def test_the_same_command_resumes_and_what_waits_for_it_holds_no_text(batches):
    expected = rewrite(output="whole.txt", form="jsonl")
    Path("whole.txt").unlink()
    batches[:] = [2]
    with pytest.raises(KeyboardInterrupt):
        rewrite(form="jsonl")
    assert len(files()) == 2
    assert not [file for file in files() if b"secret" in file.read_bytes() or b"awful" in file.read_bytes()]
    assert Path("cache/resume").stat().st_mode & 0o077 == 0
    batches[:] = [None]
    assert rewrite(form="jsonl") == expected
    assert (batches, files()) == ([None, 2000, 1000], [Path("out.txt")])


def test_a_changed_line_or_option_is_not_answered_from_an_earlier_run(batches):
    batches[:] = [2]
    with pytest.raises(KeyboardInterrupt):
        rewrite()
    batches[:] = [None]
    assert rewrite(keep=["awful"]).count("awful") == len(LINES)
    Path("in.txt").write_text("\n".join(["The tea was awful.", *LINES[1:]]))
    batches[:] = [None]
    assert rewrite().startswith("The tea was")
    assert batches == [None, 2000, 2000, 1000]


def test_a_terminal_is_shown_the_progress(monkeypatch):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    monkeypatch.setattr("restyle.core.terminal._PATIENCE", 0)
    with os.fdopen(theirs, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        rewrite()
        shown = os.read(ours, 10_000).decode()
    os.close(ours)
    assert "/7000" in shown


@pytest.mark.parametrize("kill", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_leaves_no_worker_and_no_text(kill):
    Path("in.txt").write_text("\n".join(LINES * 60))
    options = ["--model", "fast", "--to", "positive", "--workers", "2", "--input", "in.txt", "--output", "out.txt"]
    with subprocess.Popen([sys.executable, "-m", "restyle", "transfer", *options]) as process:

        def children():
            found = psutil.Process(process.pid).children(recursive=True)
            return found if sum("LokyProcess" in " ".join(each.cmdline()) for each in found) == 2 else None

        workers = wait_for(children)
        process.send_signal(kill)

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(has_ended, workers)))
    assert not [file for file in files() if file.parts[0] != "cache" or b"secret" in file.read_bytes()]


def test_a_new_output_is_no_more_readable_than_its_input():
    Path("in.txt").write_text(LINES[0])
    Path("in.txt").chmod(0o600)
    rewrite()
    assert Path("out.txt").stat().st_mode & 0o777 == 0o600
