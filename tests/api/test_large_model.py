import json
import pickle
import shutil

import pandas as pd
import pytest

import restyle
from chat_server import server as server
from chat_server import teacher_folder
from restyle.api.fallback import Fallback, load_fallback
from restyle.api.model import BUNDLED, Model
from restyle.core.errors import RestyleError
from restyle.data.corpus import CorpusInfo
from restyle.methods.llm.model import outcome
from restyle.methods.rewriter import Outcome, Rewriter
from restyle.text.edits import Change
from restyle.text.tokens import Tokenizer
from support import run


def styles_asked(server):
    return [each["messages"][0]["content"].splitlines()[0].partition(": ")[2] for each in server.seen]


def test_a_described_style_rewrites_only_the_prose_of_a_document_and_is_paid_for_once(server, tmp_path):
    server.answer = lambda text, _: text.replace("You must", "Please")
    (notes := tmp_path / "notes.md").write_text("You must run `make`.\n\n```\nYou must\n```\n")
    command = ("restyle", "transfer", "--to", "Friendly,  and shorter", "--llm", "big", "--input", notes)
    assert run(*command, "--server", server.url, RESTYLE_LLM_SERVER="").stdout.startswith(
        "Please run `make`.\n\n```\nYou"
    )
    assert run(*command, RESTYLE_LLM_SERVER="").stderr.endswith("1 changed, 0 already in style, 0 not transferred.\n")
    assert (styles_asked(server), server.seen[0]["model"]) == (["Friendly, and shorter"], "big")
    assert "make" not in server.seen[0]["sentence"]


def test_each_text_can_have_its_own_style_and_a_built_in_one_is_described(server):
    texts, styles = pd.Series(["It is late."] * 3), pd.Series(["as a poet", "Neutral", None])
    assert list(restyle.load_llm("big").transfer(texts, styles)) == ["It is late. Indeed."] * 2 + ["It is late."]
    assert styles_asked(server) == ["as a poet", "civil, with no swearing, slurs or insults"]


@pytest.mark.parametrize(
    ("style", "allowed"),
    [
        *((style, False) for style in ("like a pirate", "in good English", "child-like", "a reply to a complaint")),
        *((style, True) for style in ("more positive, and brief", "good", "very good", "5 stars", "Negative")),
    ],
)
def test_only_a_style_that_is_an_opinion_may_drop_a_negation(server, style, allowed):
    server.answer = lambda text, _: text.replace(" not", "")
    (result,) = restyle.load_llm("big").rewrite("The boat is not ready.", style)
    assert (result.status, result.refused) == (
        ("changed", None) if allowed else ("not transferred", "The boat is ready.")
    )


@pytest.mark.parametrize("remote", [True, False])
def test_a_kept_word_never_leaves_half_of_a_reordered_sentence(server, remote):
    source, reply = "The manager wrote the report.", "The report was written by the manager."
    server.answer = lambda *_: reply
    corpus = CorpusInfo(styles=["passive"], tokenizer=Tokenizer(), training_text="none")
    model = (
        restyle.load_llm("big") if remote else Model(Rewriter(corpus, lambda *_: [outcome(source, reply)], spaced=True))
    )
    (result,) = model.rewrite(source, "passive", keep="manager")
    assert (result.output, result.status, result.refused) == (source, "not transferred", reply)
    assert model.transfer(source, "passive") == reply


def test_a_rewrite_is_whole_though_a_wrapped_line_joins_some_of_its_changes():
    changes = [Change(4, 8, "rather"), Change(9, 12, "small"), Change(13, 20, "blue cat")]
    corpus = CorpusInfo(styles=["other"], tokenizer=Tokenizer(), training_text="none")
    model = Model(Rewriter(corpus, lambda *_: [Outcome(changes)], spaced=True, connect=lambda **_: None))
    output = model.transfer("The very big red\ndog is here.", "other", layout="document")
    assert output.split() == ["The", "rather", "small", "blue", "cat", "is", "here."]


def test_in_a_teachers_place_it_is_told_the_teachers_words_and_a_copy_keeps_its_server(server, tmp_path, monkeypatch):
    monkeypatch.delenv("RESTYLE_LLM_SERVER")
    teacher_folder(shutil.copytree(BUNDLED, tmp_path / "mine") / "teacher")
    other = pickle.loads(pickle.dumps(restyle.load_llm("other", server.url)))
    load_fallback(tmp_path / "mine", 1, other).transfer("The soup was cold.", "positive")
    assert (styles_asked(server), server.seen[0]["model"]) == (["very positive"], "other")


def test_the_limit_holds_over_styles_and_calls(server):
    model = restyle.load_llm("big", max_requests=2)
    model.transfer(["It is late."] * 2, ["as a poet", "as a judge"])
    with pytest.raises(RestyleError, match="limit of 2 requests"):
        model.transfer("It is late.", "as a child")
    assert len(server.seen) == 2


@pytest.mark.parametrize(
    ("style", "message"),
    [
        (" ", "no words"),
        (None, "no words"),
        (["-"], "no words"),
        ([False], "not text"),
        ("so " * 400, "1,000 characters"),
    ],
)
def test_a_style_that_is_no_description_is_refused_before_anything_is_sent(server, style, message):
    with pytest.raises(RestyleError, match=message):
        restyle.load_llm("big").transfer("It is late.", style)
    assert not server.seen


def test_without_a_threshold_only_what_was_not_transferred_is_sent(server):
    answers = {
        "Tea is bad.": outcome("Tea is bad.", "Tea is good."),
        "Jam is fine.": Outcome([], in_style=True),
        "It is noon.": Outcome([], needs_change=False),
        "Pie is bad.": Outcome([]),
    }
    corpus = CorpusInfo(styles=["upbeat"], tokenizer=Tokenizer(), training_text="none")
    small = Model(Rewriter(corpus, lambda texts, *_: [answers[text] for text in texts], spaced=True))
    (result,) = Fallback(small, restyle.load_llm("big"), None).rewrite(" ".join(answers), "upbeat")
    assert result.output == "Tea is good. Jam is fine. It is noon. Pie is bad. Indeed."
    assert [each["sentence"] for each in server.seen] == ["Pie is bad."]


def test_the_default_model_sends_what_it_declines(server):
    texts = ["The waiter was rude.", "The soup was cold."]
    sure, unsure = sorted(restyle.load().rewrite(texts, "positive"), key=lambda result: -result.confidence)
    between = str((sure.confidence + unsure.confidence) / 2)
    options = ("--to", "positive", "--llm", "big", "--declined", "--min-confidence", between, "--format", "jsonl")
    lines = run("restyle", "transfer", sure.source, unsure.source, *options).stdout.splitlines()
    assert [json.loads(line)["output"] for line in lines] == [sure.output, f"{unsure.source} Indeed."]
    assert [each["sentence"] for each in server.seen] == [unsure.source]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--to pirate", "--server and --llm"),
        ("--to pirate", "restyle train"),
        ("--to formal --llm big --model fast", "--model with --llm needs"),
        ("--to formal --llm big --declined --fallback 0.5", "Choose one"),
        ("--to formal --llm big --declined --teacher fast", "Choose one"),
        ("--to formal --reply-tokens 9", "needs --llm"),
        ("--to formal --server http://127.0.0.1:9/v1", "--server needs --llm"),
        ("--to formal --declined", "Name a large model as --llm"),
    ],
)
def test_options_that_do_not_fit_are_refused_with_the_way_out(server, options, message):
    assert message in run("restyle", "transfer", "Hi.", *options.split(), status=1).stderr
    assert not server.seen
