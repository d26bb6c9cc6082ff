"""The whole path, with a small instruction-tuned model behind `transformers serve`."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from chat_server import isolate
from restyle.api.fallback import load_fallback
from restyle.cli.train import distill
from restyle.data.corpus import load_pairs
from toy import TINY, write_csv

MODEL, REVISION = "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"
THINGS = ["bus", "shop", "road", "room", "park", "pool"]
SENTENCES = [f"The {thing} is {state}." for thing in THINGS for state in ("busy", "full")]
EXAMPLES = [
    (text, text.replace(" is ", " is very ")) for text in ("The tea is cold.", "The train is late.", "The cup is hot.")
]


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The model's name at the server, which the variables name."""
    folder = snapshot_download(MODEL, revision=REVISION, allow_patterns=["*.json", "merges.txt", "model.safetensors"])
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    options = ["--host", address[0], "--port", str(address[1]), "--device", "cpu", "--dtype", "float32"]
    command, log = [Path(sys.executable).with_name("transformers"), "serve", folder, *options], tmp_path / "server.log"
    variables = {**os.environ, "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    with (
        log.open("w") as stream,
        subprocess.Popen(command, env=variables, stdout=stream, stderr=stream, process_group=0) as process,
    ):
        try:
            deadline = time.monotonic() + 600
            while not listens(address):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            isolate(monkeypatch, tmp_path)
            monkeypatch.setenv("RESTYLE_LLM_SERVER", "http://{}:{}/v1".format(*address))
            yield folder
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # The model has a process of its own.


def listens(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def test_a_real_model_teaches_a_student_and_answers_for_it(served, tmp_path, capsys):
    (tmp_path / "text.txt").write_text("\n".join(SENTENCES))
    (tmp_path / "tiny.yaml").write_text(json.dumps({**TINY, "llm": {"reply_tokens": 16}}))
    distill(
        tmp_path / "text.txt",
        ['emphatic=with "very" added'],
        out := tmp_path / "model",
        served,
        examples=write_csv(tmp_path / "examples.csv", EXAMPLES, ("source", "target")),
        yes=True,
        variant="edit",
        minutes=600,
        profile="demo",
        params=tmp_path / "tiny.yaml",
    )
    printed = capsys.readouterr()
    assert "This run made 12 requests" in printed.err
    assert "Copying the input" in printed.out
    pairs = load_pairs(out.with_suffix(".private") / "pairs.jsonl")
    assert sum(pair.target == pair.source.replace(" is ", " is very ") for pair in pairs) >= 10
    fallback = load_fallback(out, 0.5)
    assert fallback.student.transfer("The bus is full.", "emphatic") == "The bus is very full."
    (result,) = fallback.rewrite("That museum was noisy.", "emphatic")
    assert result.answered_by == ["teacher"]
    assert result.output.endswith(" museum was very noisy.")
