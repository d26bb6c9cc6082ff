"""A stand-in for a large model's server, on the loopback interface."""

import json
import os
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from restyle.data.corpus import CorpusInfo
from restyle.methods.llm.model import save_teacher
from restyle.methods.llm.prompt import Prompt
from restyle.text.tokens import Tokenizer


class Raw(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


def completion(text, finish="stop", **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    return Raw({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})


def failure(status, message="failed", headers=(("retry-after-ms", "1"),), **error):
    return Raw({"error": {"message": message, **error}}, status, headers)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        sentence = json.loads(body["messages"][-1]["content"].partition(": ")[2])
        self.server.seen.append(
            {
                "sentence": sentence,
                "path": self.path,
                "headers": {name.lower(): value for name, value in self.headers.items()},
                **body,
            }
        )
        answer = self.server.script.pop(0) if self.server.script else self.server.answer(sentence, body)
        body, status, headers = completion(answer) if isinstance(answer, str) else answer
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):  # The client may have given up.
            self.send_response(status)
            for header in (("Content-Type", "application/json"), ("Content-Length", len(content)), *headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def stand_in(monkeypatch, folder):
    """It gives the answers of `script` first, and then those of `answer`. The variables name it, and a new cache."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.seen, server.script, server.answer = [], [], lambda sentence, _body: f"{sentence} Indeed."
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        isolate(monkeypatch, folder)
        monkeypatch.setenv("RESTYLE_LLM_SERVER", server.url)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def isolate(monkeypatch, folder):
    """A developer's own server, key and replies stay out of the tests."""
    for name in [name for name in os.environ if name.startswith(("RESTYLE_LLM_", "OPENAI_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("RESTYLE_LLM_CACHE", str(folder / "replies.sqlite"))


@pytest.fixture
def server(monkeypatch, tmp_path):
    with stand_in(monkeypatch, tmp_path) as running:
        yield running


def teacher_folder(path, styles=("positive", "negative")):
    corpus = CorpusInfo(styles=list(styles), tokenizer=Tokenizer(), training_text="none")
    save_teacher(path, corpus, Prompt(model="big", styles={style: f"very {style}" for style in styles}))
    return path
