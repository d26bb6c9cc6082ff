"""Sharing batches among processes. A small model's time goes in Python, where threads would gain nothing."""

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import Any, Generic, Self, TypeVar

from restyle.core.errors import RestyleError
from restyle.core.processes import asked_threads, end_with_parent, holding_interrupts

_MOST_BY_DEFAULT = 8
"""Each holds its own copy of the model."""
_IDLE_SECONDS = 30
_T = TypeVar("_T")


def usable_cores() -> int:
    """Return the cores that the process may run on, or as many as `OMP_NUM_THREADS` says."""
    from loky import cpu_count

    return asked_threads() or cpu_count()


def collect_less() -> None:
    """Collect garbage less often, since starting and rewriting make many objects and almost no cycles."""
    gc.set_threshold(50_000)


def _prepare(parent: int) -> None:
    end_with_parent(parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the first one ends the rest.
    collect_less()


class Workers(Generic[_T]):
    """A pool whose results come in the order of its tasks. Its processes start with the first task, and stay.

    A `count` of None is one for each core.
    """

    def __init__(self, count: int | None) -> None:
        self._count, self._pending = count, deque[Future[_T]]()
        self._pool: Any = None

    @property
    def count(self) -> int:
        self._count = self._count or min(usable_cores(), _MOST_BY_DEFAULT)
        return self._count

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pending:
            self._pool.shutdown(kill_workers=True)

    def submit(self, task: Callable[[], _T]) -> None:
        if not self._pool:
            from loky import get_reusable_executor

            threads = {"OMP_NUM_THREADS": str(max(1, usable_cores() // self.count))}
            self._pool = get_reusable_executor(
                self.count, timeout=_IDLE_SECONDS, initializer=_prepare, initargs=(os.getpid(),), env=threads
            )
        try:
            with holding_interrupts():  # A worker that starts here inherits that, and so cannot be interrupted halfway.
                self._pending.append(self._pool.submit(task))
        except BrokenExecutor as error:
            raise _killed() from error

    def results(self, leaving: int = 0) -> Iterator[_T]:
        """Wait for all but the last `leaving` tasks."""
        while len(self._pending) > leaving:
            try:
                result = self._pending[0].result()
            except BrokenExecutor as error:
                raise _killed() from error
            self._pending.popleft()
            yield result


def _killed() -> RestyleError:
    return RestyleError("A worker process was killed, most likely for want of memory. Use fewer workers.")
