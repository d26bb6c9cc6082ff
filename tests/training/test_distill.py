import io
import json
import sys

import pytest

import restyle
from chat_server import completion
from chat_server import server as server
from restyle.api.fallback import load_fallback
from restyle.cli.train import distill
from restyle.core.errors import RestyleError
from restyle.data.corpus import Pair, load_pairs
from restyle.training.distilling import draw_sentences
from restyle.training.recipe import Recipe
from restyle.training.student import sift
from toy import TINY, german_rows, write_csv

CALM = [text for text, _ in german_rows() if "leise" in text]
STYLES = {"loud": "laut", "fast": "schnell"}
KEY = "sk-made-up-0123456789"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def command(server, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(CALM), encoding="utf-8")
    (tmp_path / "tiny.yaml").write_text(json.dumps(TINY))
    server.answer = lambda text, body: text.replace(
        "leise", next(word for word in STYLES.values() if f"very {word}" in body["messages"][0]["content"])
    )
    usual = {"file": tmp_path / "text.txt", "out": tmp_path / "model", "llm": "big", "variant": "edit", "minutes": 600}
    usual |= {"style": [f"{name}=very {word}" for name, word in STYLES.items()]}
    return lambda **options: distill(**{**usual, "profile": "demo", "params": tmp_path / "tiny.yaml", **options})


def test_two_styles_in_words_become_a_student_with_its_teacher(command, server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("RESTYLE_LLM_KEY", KEY)
    server.script += ["I cannot help with that.", "Sure! Here it is: Er singt.", completion("Er", "length")]
    rows = [("Es tropft leise.", "Es tropft laut.", "Loud"), ("Es geht leise.", "Es geht schnell.", "fast")]
    command(yes=True, examples=write_csv(tmp_path / "examples.csv", rows, ("source", "target", "to")))
    printed = capsys.readouterr()
    assert all(part in printed.out for part in ("157 learnt from", "1 refused", "1 cut off", "1 with a preamble"))
    assert "No fault was found" in printed.out
    shown = {tuple(each["content"] for each in request["messages"][1:-1]) for request in server.seen}
    assert shown == {(f'Rewrite: "{source}"', target) for source, target, _ in rows}

    folder = tmp_path / "model"
    outputs = restyle.load(folder).transfer(["Er singt leise heim."] * 2, list(STYLES))
    assert outputs == ["Er singt laut heim.", "Er singt schnell heim."]
    assert len(load_pairs(tmp_path / "model.private/pairs.jsonl")) == 157
    shared = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert not [text for text in ("Es tropft", *CALM) if text.encode() in shared]
    (unknown,) = load_fallback(folder, 0.5).rewrite("Regen fällt leise aufs Dach.", "loud")
    assert (unknown.output, unknown.answered_by) == ("Regen fällt laut aufs Dach.", ["teacher"])
    assert server.seen[-1]["messages"][2]["content"] == "Es tropft laut."
    saved = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()) + str(printed).encode()
    assert KEY.encode() not in saved
    assert server.url.encode() not in saved


def test_only_the_preview_is_paid_for_until_the_user_agrees(command, server, tmp_path, monkeypatch, capsys):
    with pytest.raises(RestyleError, match="Add --yes"):
        command()
    told = capsys.readouterr().err
    assert f"  → loud: {server.seen[0]['sentence'].replace('leise', 'laut')}" in told
    assert "Still to send: 154 requests, with about 15," in told and "and 1,540 out." in told
    monkeypatch.setattr(sys, "stdin", Terminal("\ny\n"))
    command()
    assert len(server.seen) == 6
    with pytest.raises(RestyleError, match="limit of 4 requests"):
        command(max_requests=4)
    assert "this run will stop before it trains" in capsys.readouterr().err
    assert len(server.seen) == 10
    assert not (tmp_path / "model").exists()


def test_yes_does_not_spend_on_after_a_preview_that_wholly_failed(command, server):
    server.answer = lambda *_: completion("Er", "length")
    with pytest.raises(RestyleError, match=r"Every reply of the preview for 'loud' was dropped \(3 cut off\)"):
        command(yes=True)
    assert len(server.seen) == 6


def test_a_mistake_is_refused_before_anything_is_sent(command, server, tmp_path):
    (tmp_path / "short.txt").write_text("One. Two.")
    examples = write_csv(tmp_path / "examples.csv", [("a", "b")], ("source", "target"))
    mistakes = {
        "a short name": {"style": ["long " * 20]},
        "Two styles are called 'original'": {"style": ["Original"]},
        "holds your texts": {"out": tmp_path},
        "--minutes": {"minutes": 0},
        "does not learn from pairs": {"variant": "latent"},
        "in the column to": {"examples": examples},
        "2 different sentences": {"file": tmp_path / "short.txt"},
    }
    for message, options in mistakes.items():
        with pytest.raises(RestyleError, match=message):
            command(yes=True, **options)
    assert not server.seen


def test_a_teacher_that_changes_nothing_trains_no_student(command, server):
    server.answer = lambda text, _: text
    with pytest.raises(RestyleError, match="Only 0 rewrites to loud"):
        command(yes=True, sentences=10)


def test_a_larger_sample_keeps_the_sentences_that_were_paid_for():
    few = draw_sentences(CALM, 20, 1)
    assert draw_sentences([" ".join(CALM[::-1])] * 2, 50, 1)[:20] == few != draw_sentences(CALM, 20, 2)


def test_pairs_that_miss_the_style_or_the_meaning_are_dropped():
    good = [Pair(text, text.replace("leise", "laut"), "calm", "loud") for text in CALM[2:]]
    bad = [Pair(CALM[0], f"{CALM[0]}!", "calm", "loud"), Pair(CALM[1], "Laut, laut, laut!", "calm", "loud")]
    kept, counts = sift([*good, *bad], Recipe("edit", "demo", None))
    assert (kept, counts) == (good, {"dropped for style": 1, "dropped for meaning": 1})


def test_a_clause_that_both_sides_share_does_not_stop_the_filters():
    texts = [f"{text.rstrip('.')}, sagt man" for text in CALM]
    pairs = [Pair(text, text.replace("leise", "laut"), "calm", "loud") for text in texts]
    assert sift(pairs, Recipe("edit", "demo", None)) == (pairs, {})
