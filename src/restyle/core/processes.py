"""A process's threads, and ending it together with its workers."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

_WATCH_SECONDS = 0.2
_Network = TypeVar("_Network")


def exit_on_termination() -> None:
    """Make SIGTERM and SIGHUP unwind the stack as Ctrl-C does, so that drafts are removed and workers are stopped."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, _frame: sys.exit(128 + number))


@contextmanager
def holding_interrupts() -> Iterator[None]:
    """Make Ctrl-C wait until the block ends, where the system can."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def end_with_parent(parent: int) -> None:
    """Make this worker end when the process that started it does, even if that is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def asked_threads() -> int | None:
    """Read `OMP_NUM_THREADS`, which most libraries do not. Of a list, take the first number."""
    first = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(1, int(first)) if first.isdecimal() else None


def per_process(open_network: Callable[[], _Network]) -> Callable[[], _Network]:
    """Open it now, and again in a forked process, which lacks the threads that the first one waits for."""
    opened = cache(lambda _process: open_network())
    opened(os.getpid())
    return lambda: opened(os.getpid())
