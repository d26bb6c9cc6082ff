"""A job in a fork of the preloading server behaves as it does in a process of its own."""

import os
import subprocess
import sys

import psutil
import pytest

from support import ROOT, run, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the server runs only on Linux")
CLIENT = (sys.executable, ROOT / "stages/preloaded.py")
JOB = """
import atexit, os, sys, helper
atexit.register(print, "ended")
print(sys.argv[1:], os.getcwd(), os.environ["WORD"], helper.NAME, __name__)
print("torch" in sys.modules, file=sys.stderr)
sys.exit(7)
"""


@pytest.mark.parametrize("served", [True, False])
def test_a_job_has_its_callers_arguments_folder_environment_and_status(preloading_server, tmp_path, served):
    (tmp_path / "job.py").write_text(JOB)
    (tmp_path / "library").mkdir()
    (tmp_path / "library/helper.py").write_text("NAME = 'found'")
    variables = {"RESTYLE_PRELOADED": preloading_server * served, "WORD": "é", "PYTHONPATH": str(tmp_path / "library")}
    result = run(*CLIENT, "job.py", "a b", cwd=tmp_path, status=7, **variables)
    assert (result.stdout, result.stderr) == (f"['a b'] {tmp_path} é found __main__\nended\n", f"{served}\n")


def test_a_crash_is_a_failure_and_a_job_ends_with_its_caller(preloading_server):
    run(*CLIENT, "-c", "import os; os.kill(os.getpid(), 9)", status=137, RESTYLE_PRELOADED=preloading_server)
    command = [*CLIENT, "-c", "import os, time; print(os.getpid(), flush=True); time.sleep(600)"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env={**os.environ, "RESTYLE_PRELOADED": preloading_server}
    ) as caller:
        job = int(caller.stdout.readline())
        caller.kill()
        wait_for(lambda: not psutil.pid_exists(job))
