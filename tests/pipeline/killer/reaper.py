"""Run a command in a session of its own, and return only when every process that it started is gone.

A killed process keeps its PID until it is reaped, and DVC takes a PID for a live holder of its locks. Orphans are left
to PID 1, which in a container may reap them late or never, so this adopts them.
"""

import ctypes
import os
import subprocess
import sys
from contextlib import suppress

PR_SET_CHILD_SUBREAPER = 36

assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
status = subprocess.run(sys.argv[1:], start_new_session=True).returncode
with suppress(ChildProcessError):
    while True:
        os.wait()
sys.exit(128 - status if status < 0 else status)
