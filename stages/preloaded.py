"""Runs Python in a fork of a process that has imported the large libraries already.

Those imports take up to ten seconds, which is longer than most stages of a small grid work. The Snakefile starts the
server, as `preloaded.py --serve`. Then `preloaded.py ARGUMENTS` does what `python ARGUMENTS` does, and it falls back on
just that while RESTYLE_PRELOADED names no socket. None of the project's own code is preloaded.
"""

import json
import os
import select
import signal
import socket
import sys
from pathlib import Path

_LIBRARIES = """
dvc.cli.parser dvc.repo.reproduce dvc.repo.index dvc.parsing dvc.dvcfile dvc.cachemgr dvc.stage.run dvc_render pyparsing
ruamel.yaml scmrepo.git.backend.dulwich pydantic.main sacrebleu pandas onnx ot py3langid torch torch._dynamo
sentence_transformers transformers.models.bert.modeling_bert transformers.models.distilbert.modeling_distilbert
transformers.models.gpt2.modeling_gpt2
"""
_STREAMS = [0, 1, 2]


def ask(address: str, arguments: list[str]) -> int:
    """Hand this process's streams, folder and environment to the server, and return the job's exit status."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b"."], _STREAMS)
        connection.sendall(json.dumps([arguments, str(Path.cwd()), dict(os.environ)]).encode() + b"\n")
        return int(connection.makefile().readline() or 1)


def serve(address: str) -> socket.socket:
    """Fork for each request, until standard input closes. It returns only in a fork, with that request's connection."""
    import gc
    import importlib

    gc.disable()
    for library in _LIBRARIES.split():
        importlib.import_module(library)
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{address}.new")
        listener.listen()
        Path(f"{address}.new").rename(address)  # Only now can a client find it.
        while 0 not in select.select([listener.fileno(), 0], [], [])[0]:
            connection, _ = listener.accept()
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                return connection
            connection.close()
    os._exit(0)


def supervise(connection: socket.socket, worker: int, running: int) -> None:
    """Report the worker's exit status, and kill it if the caller goes first. The pipe `running` closes at its end."""
    if running not in select.select([connection.fileno(), running], [], [])[0]:
        os.kill(worker, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    connection.sendall(b"%d\n" % (128 - status if status < 0 else status))
    os._exit(0)


def answer(connection: socket.socket) -> None:
    """Run one request as the interpreter would have."""
    import runpy

    streams = socket.recv_fds(connection, 1, len(_STREAMS))[1]
    arguments, folder, environment = json.loads(connection.makefile().readline())
    running, held = os.pipe()
    if worker := os.fork():
        for descriptor in (held, *streams):
            os.close(descriptor)
        supervise(connection, worker, running)
    for stream, number in zip(streams, _STREAMS, strict=True):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[1:1] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    if arguments[0] == "-c":
        sys.argv = ["-c", *arguments[2:]]
        exec(arguments[1], {"__name__": "__main__"})
    else:
        sys.argv = arguments
        runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    server = os.environ.get("RESTYLE_PRELOADED", "")
    if sys.argv[1] == "--serve":
        answer(serve(server))
    elif Path(server).is_socket():
        sys.exit(ask(server, sys.argv[1:]))
    else:
        os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
