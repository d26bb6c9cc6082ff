import os
import shutil
import stat
import subprocess
import sys
import threading
import time

import pytest

from chat_server import Raw, completion, failure, teacher_folder
from chat_server import server as server
from restyle.core.errors import RestyleError
from restyle.methods.llm.client import Client
from restyle.methods.llm.connection import Connection
from restyle.methods.llm.model import rewrites
from restyle.methods.llm.prompt import Prompt, PromptExample
from restyle.methods.llm.replies import Fault
from support import ROOT

PROMPT = Prompt(model="big", styles={"firm": "sure of itself", "shy": "timid"})
SENTENCES = [f"The {word} is late." for word in ("bus", "train", "boat", "post", "doctor", "spring")]
KEY = "sk-made-up-0123456789"


def ask(sentences, prompt=PROMPT, **connection):
    return rewrites(Client(Connection.from_environment(**connection)), prompt, [(text, "firm") for text in sentences])


def test_replies_come_in_order_and_none_is_asked_for_twice(server, monkeypatch, tmp_path):
    expected = [f"{text} Indeed." for text in SENTENCES]
    assert ask(SENTENCES[:3] * 2) == expected[:3] * 2
    assert ask(SENTENCES) == expected
    monkeypatch.delenv("RESTYLE_LLM_SERVER")
    assert ask(SENTENCES) == expected
    assert sorted(each["sentence"] for each in server.seen) == sorted(SENTENCES)
    assert stat.S_IMODE((tmp_path / "replies.sqlite").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "change",
    [
        {"model": "other"},
        {"temperature": 0.5},
        {"styles": {"firm": "bossy"}},
        {"examples": [PromptExample(source="a", target="b", to="firm")]},
    ],
)
def test_another_question_is_not_answered_from_the_cache(server, change):
    ask(SENTENCES[:1])
    ask(SENTENCES[:1], PROMPT.model_copy(update={"examples": [PromptExample(source="a", target="b", to="shy")]}))
    assert len(server.seen) == 1
    ask(SENTENCES[:1], PROMPT.model_copy(update=change))
    assert len(server.seen) == 2


def test_nothing_is_sent_until_a_server_is_named(server, monkeypatch):
    monkeypatch.delenv("RESTYLE_LLM_SERVER")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(RestyleError, match="No server is named"):
        ask(SENTENCES)
    assert not server.seen


def test_the_key_goes_to_the_server_and_nowhere_else(server, monkeypatch, tmp_path, capfd):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: foreign\nAuthorization: foreign")
    ask(SENTENCES[:1])
    server.script += [f"The train is late, {KEY}.", failure(401, f"Wrong key {KEY}")]
    with pytest.raises(RestyleError, match=r"HTTP 401 \(Wrong key \[key\]\). Check RESTYLE_LLM_KEY"):
        ask(SENTENCES, key=f"{KEY}\n", concurrency=1)
    assert server.seen[-1]["headers"]["authorization"] == f"Bearer {KEY}"
    assert "foreign" not in str(server.seen)
    assert KEY.encode() not in (tmp_path / "replies.sqlite").read_bytes()
    assert KEY not in str(capfd.readouterr())


@pytest.mark.parametrize(
    "wrong",
    [
        {"server": f"http://me:{KEY}@127.0.0.1/v1"},
        {"server": f"http://127.0.0.1/v1?key={KEY}"},
        {"server": "127.0.0.1:8000"},
        {"server": "http://127.0.0.1:port"},
        {"key": f"{KEY}\nmore"},
        {"concurrency": 0},
        {"max_tokens": "many"},
    ],
)
def test_a_wrong_setting_is_named_and_not_repeated(server, wrong):
    with pytest.raises(RestyleError, match=f"RESTYLE_LLM_{min(wrong).upper()} is wrong") as error:
        Connection.from_environment(**wrong)
    assert KEY not in str(error.value)


def test_a_429_is_retried_after_the_time_that_it_names(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    server.script += [failure(429, headers=[("Retry-After", "37")])]
    assert ask(SENTENCES[:1]) == ["The bus is late. Indeed."]
    assert max(pauses) > 30  # The library's own pauses are 8 seconds at most.


@pytest.mark.parametrize(
    "fault",
    [
        failure(500),
        failure(503),
        Raw({"choices": []}),
        Raw({"error": "busy"}),
        completion("It", "abort"),
        completion("The bus", "insufficient_system_resource"),
    ],
)
def test_a_passing_fault_is_retried_and_a_lasting_one_stops_the_run(server, fault):
    server.script += [fault]
    assert ask(SENTENCES[:1]) == ["The bus is late. Indeed."]
    server.answer = lambda *_: fault
    with pytest.raises(RestyleError, match=r"HTTP 50|no choices"):
        ask(SENTENCES, retries=1, concurrency=1)
    assert len(server.seen) == 2 + 2


def test_a_server_that_hangs_times_out(server):
    over = threading.Event()
    server.answer = lambda *_: over.wait(60) and "Too late."
    with pytest.raises(RestyleError, match="did not answer in time"):
        ask(SENTENCES[:1], timeout=0.1, retries=0)
    over.set()


def test_another_protocol_is_reported_and_a_redirect_is_not_followed(server):
    server.script += [Raw(b"<html>"), Raw({}, 307, [("Location", f"{server.url}/elsewhere")])]
    for message in ("does not answer in the OpenAI chat protocol", "HTTP 307"):
        with pytest.raises(RestyleError, match=message):
            ask(SENTENCES[:1])
    assert [each["path"] for each in server.seen] == ["/v1/chat/completions"] * 2


def test_the_protocols_own_marks_of_a_refusal_or_a_cut_are_read(server):
    server.script += [
        completion(None, refusal="No."),
        completion("The train", "content_filter"),
        failure(400, code="content_filter"),
        completion(None),
        completion("The doctor is", "length"),
    ]
    expected = [*[Fault.REFUSAL] * 3, Fault.EMPTY, Fault.CUT_OFF]
    assert ask(SENTENCES[:5], concurrency=1) == ask(SENTENCES[:5]) == expected
    longer = ask(SENTENCES[:5], PROMPT.model_copy(update={"reply_tokens": 999}))
    assert (longer, len(server.seen)) == ([*expected[:4], "The doctor is late. Indeed."], 6)


OUTPUT_LIMIT = "Could not finish the message because max_tokens or model output limit was reached."


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (failure(400, code="invalid_prompt"), Fault.REFUSAL),
        (failure(400, "Content Exists Risk"), Fault.REFUSAL),
        (failure(400, OUTPUT_LIMIT), Fault.CUT_OFF),
        (failure(400, OUTPUT_LIMIT, param="max_tokens"), Fault.CUT_OFF),
        (Raw({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}), Fault.REFUSAL),
        (Raw({"choices": [{"index": 0}]}), Fault.EMPTY),
        (completion("The bus is", "content_filter: OTHER"), Fault.REFUSAL),
        (completion("The bus is", "some_new_reason"), Fault.CUT_OFF),
    ],
)
def test_one_sentence_that_gets_no_whole_reply_stops_neither_this_run_nor_the_next(server, answer, fault):
    server.answer = lambda sentence, _: answer if "bus" in sentence else sentence
    assert ask(SENTENCES[:2]) == [fault, SENTENCES[1]]
    server.seen.clear()
    assert (ask(SENTENCES[:2]), server.seen) == ([fault, SENTENCES[1]], [])


def test_a_400_for_every_sentence_stops_the_run_and_is_not_kept(server):
    answer, server.answer = server.answer, lambda *_: failure(400, "Your balance is too low")
    with pytest.raises(RestyleError, match="balance is too low"):
        ask(SENTENCES[:1])
    server.answer = answer
    assert ask(SENTENCES[:1]) == ["The bus is late. Indeed."]


@pytest.mark.parametrize(
    "content",
    [
        "Okay, so: be firm.\n</think>\n\nThe bus is surely late.",
        [{"type": "thinking", "thinking": [{"text": "Be firm."}]}, {"type": "text", "text": "The bus is surely late."}],
    ],
)
def test_a_reply_is_found_after_reasoning_of_any_form(server, content):
    server.script.append(completion(content))
    assert ask(SENTENCES[:1]) == ["The bus is surely late."]


def test_another_servers_model_of_the_same_name_is_asked_anew(server, monkeypatch):
    ask(SENTENCES[:1])
    server.script.append("The bus is surely late.")
    assert ask(SENTENCES[:1], server=f"{server.url}/other") == ["The bus is surely late."]
    assert (ask(SENTENCES[:1]), len(server.seen)) == (["The bus is late. Indeed."], 2)
    monkeypatch.delenv("RESTYLE_LLM_SERVER")
    with pytest.raises(RestyleError, match="from several servers"):
        ask(SENTENCES[:1])


def test_a_cache_of_version_1_answers_for_the_first_server_that_is_asked(server, tmp_path):
    shutil.copy(ROOT / "tests/store/formats/replies-v1/replies.sqlite", tmp_path)
    assert ask(SENTENCES[:2]) == ask(SENTENCES[:2]) == ["The bus is late. Truly.", "The train is late. Indeed."]
    assert [each["sentence"] for each in server.seen] == ["The train is late."]  # Its old reply was broken off.
    assert ask(SENTENCES[:1], server=f"{server.url}/other") == ["The bus is late. Indeed."]


def test_parameters_that_a_reasoning_model_refuses_are_changed_once(server):
    server.script += [failure(400, param="max_tokens"), failure(400, param="temperature")]
    ask(SENTENCES[:2], concurrency=1)
    assert [each.keys() & {"max_tokens", "max_completion_tokens", "temperature"} for each in server.seen] == [
        {"max_tokens", "temperature"},
        {"max_completion_tokens", "temperature"},
        *[{"max_completion_tokens"}] * 2,
    ]


def test_requests_are_concurrent(server):
    together = threading.Barrier(3, timeout=60)
    server.answer = lambda sentence, _: (together.wait(), sentence)[1]
    assert ask(SENTENCES, concurrency=3, retries=0) == SENTENCES


def test_a_limit_stops_the_run_and_the_next_goes_on_from_there(server):
    with pytest.raises(RestyleError, match=r"limit of 2 requests.* 4 replies to go"):
        ask(SENTENCES, max_requests=2)
    assert len(server.seen) == 2
    most = PROMPT.request(SENTENCES[4], "firm").prompt_tokens + PROMPT.reply_tokens
    with pytest.raises(RestyleError, match=r"tokens.* 2 replies to go"):
        ask(SENTENCES, max_tokens=most + 110)
    ask(SENTENCES)
    assert len(server.seen) == len(SENTENCES)


def test_a_killed_run_loses_only_the_request_in_flight(server, tmp_path):
    command = [sys.executable, "-m", "restyle", "transfer", "--to=positive", *SENTENCES]
    command.append(f"--model={teacher_folder(tmp_path / 'teacher')}")
    server.script += SENTENCES[:3]
    server.answer = lambda sentence, _: process.kill() or sentence
    with subprocess.Popen(command, env={**os.environ, "RESTYLE_LLM_CONCURRENCY": "1"}) as process:
        assert process.wait() < 0
    server.answer = lambda sentence, _: sentence
    assert subprocess.run(command, capture_output=True, text=True).stdout.splitlines() == SENTENCES
    assert len(server.seen) == len(SENTENCES) + 1


def test_a_damaged_cache_is_reported_before_anything_is_spent(server, tmp_path):
    (tmp_path / "replies.sqlite").write_text("no database " * 20)
    with pytest.raises(RestyleError, match="Cannot use the cache"):
        ask(SENTENCES)
    assert not server.seen
