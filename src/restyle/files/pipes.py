"""A pipe whose start can be looked at before it is read."""

import io
import os
import select
import time

PAUSE = 1.0
"""A pipe that takes longer than this to send its start may be a live stream, whose lines should not wait."""
_CHUNK = 1 << 16


class Pipe(io.RawIOBase):
    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._position, self._has_ended = descriptor, 0, False
        self._start = bytearray()
        """The first bytes, which `opening` gathered. They are read before any others."""

    def opening(self, size: int, *, patient: bool = False) -> bytes:
        """The first `size` bytes, or as many as come before the end or, unless it is `patient`, within `PAUSE`.

        Call it before reading on.
        """
        deadline = time.monotonic() + PAUSE
        while len(self._start) < size and not self._has_ended:
            if self._start and not patient and not self._is_ready(max(0, deadline - time.monotonic())):
                break
            self._start += (chunk := os.read(self._descriptor, _CHUNK))
            self._has_ended = not chunk
        return bytes(self._start)

    def is_waiting(self) -> bool:
        """Whether more bytes may be long in coming."""
        return self._position >= len(self._start) and not self._is_ready(0)

    def _is_ready(self, seconds: float) -> bool:
        return os.name == "nt" or bool(select.select([self._descriptor], [], [], seconds)[0])

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        if not self._start:
            self.opening(1)
        held = self._start[self._position : self._position + len(buffer)]
        self._position += len(held)
        chunk = held or (b"" if self._has_ended else os.read(self._descriptor, len(buffer)))
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor
