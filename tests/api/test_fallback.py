import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import restyle
from chat_server import server as server
from chat_server import teacher_folder
from restyle.api.fallback import Fallback, load_fallback
from restyle.api.model import Model
from restyle.core.errors import RestyleError
from restyle.data.corpus import CorpusInfo
from restyle.methods.llm.model import outcome
from restyle.methods.rewriter import Rewriter
from restyle.text.edits import apply_changes
from restyle.text.tokens import Tokenizer
from support import ROOT, run

TEXT = "The tea is bad.  The soup is bad.\nThe pie is bad."


@pytest.fixture
def both(server, tmp_path):
    """The student is sure only of tea, and the teacher refuses pie."""

    def rewrite(sentences, _to, _strength):
        found = (outcome(text, text.replace("bad", "good")) for text in sentences)
        return [
            each._replace(confidence=0.9 if "tea" in text else 0.3) for text, each in zip(sentences, found, strict=True)
        ]

    server.answer = lambda text, _: "I cannot help." if "pie" in text else text.replace("is bad", "tastes superb")
    corpus = CorpusInfo(styles=["positive", "negative"], tokenizer=Tokenizer(), training_text="none")
    student = Model(Rewriter(corpus, rewrite, has_strength=True, spaced=True, min_confidence=0))
    return Fallback(student, restyle.load(teacher_folder(tmp_path / "teacher")), 0.5)


def test_only_unsure_sentences_are_sent_and_a_dropped_reply_leaves_the_students(both, server, capsys):
    (result,) = both.rewrite(TEXT, "positive")
    assert result.output == "The tea is good.  The soup tastes superb.\nThe pie is good."
    assert result.answered_by == ["student", "teacher", "student"]
    assert all(TEXT[start:end] == old for start, end, old, _ in result.edits)
    assert sorted(each["sentence"] for each in server.seen) == ["The pie is bad.", "The soup is bad."]
    assert "Dropped 1 of the large model's 2 replies: 1 refused." in capsys.readouterr().err


def test_it_takes_what_a_model_takes(both, server):
    assert both.rewrite(TEXT, "positive", strength=0)[0].answered_by == ["student"] * 3
    assert not server.seen
    texts = pd.Series(["The soup is bad.", None, "The soup is bad."], index=[7, 8, 9])
    outputs = both.transfer(texts, ["positive", "positive", None])
    assert (outputs[7], pd.isna(outputs[8]), outputs[9]) == ("The soup tastes superb.", True, texts[9])
    assert both.transfer("The soup is bad.", "positive", keep=iter(["is"])) == "The soup is good."


def test_a_teacher_cannot_write_a_formula(both, server):
    server.answer = lambda text, _: f"={text}"
    assert both.transfer("The soup is bad.", "positive") == "The soup is good."


def test_the_teacher_sees_no_half_of_a_pair_of_marks(both, server):
    assert both.transfer("The soup **is bad**", "positive") == "The soup **tastes superb**"
    assert [each["sentence"] for each in server.seen] == ["The soup is bad"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Kindly give X1 to X2.", "Kindly give soup.pdf to @bob."),
        ("Kindly give X2 the X1.", "give good soup.pdf to @bob"),
    ],
)
def test_the_teacher_cannot_swap_two_placeholders(both, server, reply, expected):
    server.answer = lambda *_: reply
    assert both.transfer("give bad soup.pdf to @bob", "positive") == expected


def test_a_style_that_the_teacher_lacks_is_left_to_the_student(both, server):
    both.teacher.styles.remove("positive")
    assert both.transfer("The soup is bad.", "positive") == "The soup is good."
    assert not server.seen


def test_what_cannot_fall_back_is_refused(both, tmp_path):
    with pytest.raises(RestyleError, match="no teacher of its own"):
        load_fallback(None, 0.5)
    with pytest.raises(RestyleError, match="from 0 to 1"):
        Fallback(both.student, both.teacher, 70)
    for folder in ("v2/nar", "v3/latent"):
        with pytest.raises(RestyleError, match="no confidence"):
            load_fallback(ROOT / "tests/store/formats" / folder, 0.5, tmp_path / "teacher")


def test_the_command_says_who_answered(server, tmp_path, monkeypatch):
    monkeypatch.delenv("RESTYLE_LLM_SERVER")
    teacher, text = teacher_folder(tmp_path / "teacher"), "The food was great. Zorbs quibble flimsily."
    command = ["restyle", "transfer", text, "--model=fast", "--to=positive", "--fallback=0.5", f"--teacher={teacher}"]
    assert "limit of 0 requests" in run(*command, f"--server={server.url}", "--max-requests=0", status=1).stderr
    result = run(*command, f"--server={server.url}", "--format=jsonl")
    assert [each["answered_by"] for each in json.loads(result.stdout)["sentences"]] == ["student", "teacher"]
    assert "The student answered 1, and the teacher 1." in result.stderr
    assert run(*command, "--diff").stdout == f"{text}{{+ Indeed.+}}\t(student, teacher)\n"


@given(*[st.text("ab é’.,\u0301很", min_size=1).map(lambda text: " ".join(text.split())).filter(bool)] * 2)
def test_the_changes_give_exactly_the_teachers_rewrite(sentence, answer):
    assert apply_changes(sentence, outcome(sentence, answer).changes) == answer
