"""A text's status is that of its worst sentence, and says only what the model can tell."""

import sys

import pytest

import restyle
from support import run


@pytest.fixture(scope="module")
def model():
    return restyle.load()


def test_a_sentence_that_is_left_decides_the_status_and_the_confidence(model):
    fine, left = "The staff were friendly.", "The soup was awful."
    alone, both = model.rewrite([fine, f"{fine} {left}"], "positive", min_confidence=1)
    assert (alone.status, alone.confidence > 0.5) == ("already in style", True)
    assert (both.status, both.confidence) == ("not transferred", 0)
    assert "is under 1" in both.reason
    assert both.refused == model.transfer(left, "positive", min_confidence=0) != left


def test_a_text_is_partly_changed_only_if_a_sentence_that_needed_it_was_left(model):
    texts = ["The soup was awful. The waiter was rude.", "The soup was awful. We parked on 5th Street."]
    partly, whole = model.rewrite(texts, "positive", keep=["rude"])
    assert (partly.status, whole.status) == ("partly changed", "changed")
    assert whole.confidence == whole.sentences[0].confidence


@pytest.mark.parametrize(
    ("text", "to"),
    [
        ("Read the log first. Stop this idiotic behavior.", "neutral"),
        ("I will kill you.", "neutral"),
        ("I know where your children go to school.", "neutral"),
        ("Wir bedanken uns herzlich bei allen Teilnehmern.", "formal"),
    ],
)
def test_what_the_model_cannot_judge_is_never_called_in_style(model, text, to):
    (result,) = model.rewrite(text, to)
    assert "already in style" not in [result.status, *(sentence.status for sentence in result.sentences)]
    assert result.reason


@pytest.mark.parametrize(
    ("text", "status"), [("The soup was awful.", 0), ("The waiter was rude.", 3), ("We parked on 5th Street.", 4)]
)
def test_strict_fails_where_a_sentence_was_left_and_still_writes_the_output(tmp_path, text, status):
    options = ["--to", "positive", "--keep", "rude", "--strict", "--output", tmp_path / "out"]
    result = run(sys.executable, "-m", "restyle", "transfer", text, *options, status=status)
    assert (f'Line 1, "{text}", was left' in result.stderr) == bool(status)
    assert ((tmp_path / "out").read_text() == f"{text}\n") == bool(status)


def test_no_library_keeps_an_identifier_or_reports_on_its_use(tmp_path):
    program = (
        "import restyle; restyle.load('fast').transfer('It is bad.', 'positive')\n"
        "from dvc.analytics import is_enabled; from huggingface_hub.constants import HF_HUB_DISABLE_TELEMETRY as off\n"
        "print(is_enabled(), off)"
    )
    # With no other variables, since ONNX Runtime also stays quiet where it finds those of a CI system.
    result = run("env", "-i", f"HOME={tmp_path}", sys.executable, "-c", program, cwd=tmp_path)
    assert result.stdout == "False True\n"
    assert not [file for file in tmp_path.rglob("*") if file.is_file()]
