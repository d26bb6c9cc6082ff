"""With this folder on PYTHONPATH, a stage kills its whole process group at its KILL_AT'th checkpoint.

KILL_WHILE is "training", for just before the checkpoint is begun, or "writing", for when half of it is written.
"""

import os
import signal
import sys

seen = set()


def watch(event, arguments):
    if event not in ("open", "os.rename") or "_checkpoints/." not in (draft := str(arguments[0])):
        return
    seen.add(draft)
    if len(seen) < int(os.environ["KILL_AT"]):
        return
    if event == "os.rename":
        os.truncate(draft, os.stat(draft).st_size // 2)  # noqa: PTH116
    if event == "os.rename" or os.environ["KILL_WHILE"] == "training":
        os.killpg(0, signal.SIGKILL)


sys.addaudithook(watch)
