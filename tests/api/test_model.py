import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import restyle
from restyle import RestyleError
from restyle.api.model import Model
from restyle.data.corpus import CorpusInfo
from restyle.methods.rewriter import Outcome, Rewriter
from restyle.text.edits import Change
from restyle.text.tokens import Tokenizer
from support import ROOT

FORMATS = ROOT / "tests/store/formats/v1"


def swap_model(old, new, characters=False):
    """A model that replaces every `old`, and finds any sentence with `new` to be in style."""

    def outcome(text):
        starts = [start for start in range(len(text)) if text.startswith(old, start)]
        return Outcome([Change(start, start + len(old), new) for start in starts], new in text, 0.75)

    corpus = CorpusInfo(styles=["bad", "very_good"], tokenizer=Tokenizer(characters=characters), training_text="none")
    return Model(Rewriter(corpus, lambda texts, *_: list(map(outcome, texts)), has_strength=True))


LEFT = {"reason": "the model found no rewrite", "refused": None}
MODEL = swap_model("rude", "kind")


def test_a_list_gives_a_list_and_a_string_a_string():
    assert MODEL.transfer(iter(["So rude.", "", " \t"]), to="Very Good ") == ["So kind.", "", " \t"]
    assert MODEL.transfer("Rude?  So rude.\r\n\nrude 🍜 ", "very_good") == "Rude?  So kind.\r\n\nkind 🍜 "
    assert MODEL.transfer([], "bad") == []


def test_a_result_reports_each_sentence_and_each_edit_by_offsets_into_the_source():
    changed, in_style, neither, blank = MODEL.rewrite(["🍜 Hello.  So rude.", "Be kind. So kind.", "12", " "], "bad")
    assert json.loads(json.dumps(changed.as_dict())) == {
        "source": "🍜 Hello.  So rude.",
        "output": "🍜 Hello.  So kind.",
        "status": "partly changed",
        "confidence": 0.75,
        "reason": "the model found no rewrite",
        "refused": None,
        "edits": [{"start": 13, "end": 17, "old": "rude", "new": "kind"}],
        "sentences": [
            {"start": 0, "end": 8, "status": "not transferred", "confidence": 0.75, **LEFT},
            {"start": 10, "end": 18, "status": "changed", "confidence": 0.75, "reason": None, "refused": None},
        ],
    }
    assert [result.status for result in (in_style, neither, blank)] == ["already in style", "not transferred", "empty"]


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        (["RUDE boy"], "The rude boy isn’t kind (kind)."),
        ("isn't rude", "The kind boy isn’t rude (kind)."),
        (["(rude)"], "The rude boy isn’t rude (rude)."),
        ([r"\(.*\)", r"the \w+"], "The rude boy isn’t kind (rude)."),
        (["rud", "", "x*"], "The kind boy isn’t kind (kind)."),
    ],
)
def test_keep_protects_whole_words_and_patterns(keep, expected):
    assert MODEL.transfer("The rude boy isn’t rude (rude).", "bad", keep=keep) == expected


def test_keep_finds_words_however_their_accents_and_spaces_were_saved():
    assert MODEL.transfer("A rude\u00a0cafe\u0301, so rude.", "bad", keep=["rude café"]).count("rude") == 1


def test_a_sentence_whose_edit_is_withheld_is_not_transferred_and_has_no_confidence():
    (result,) = MODEL.rewrite("So rude.", "bad", keep=["rude"])
    assert (result.status, result.confidence) == ("not transferred", None)


@pytest.mark.parametrize(("pattern", "texts"), [("(a|a)+b", ["a" * 40]), ("(a|aa)+$", ["a" * 22 + "!"] * 5000)])
def test_a_pattern_that_would_hang_is_refused(monkeypatch, pattern, texts):
    monkeypatch.setattr("restyle.api.keeping._SECONDS", 0.05)
    with pytest.raises(RestyleError, match="takes too long"):
        MODEL.transfer(texts, "bad", keep=[pattern])


@pytest.mark.parametrize("formula", ["=SUM(A1)", "+A1", "-A1", "@SUM(A1)", "\t=A1"])
def test_no_edit_makes_a_formula_of_a_text(formula):
    model = swap_model("just ", "")
    assert model.transfer(f"just just {formula} is just great", "bad") == f"just {formula} is great"
    assert model.transfer(f"{formula} is just great", "bad") == f"{formula} is great"
    assert swap_model("So", formula).transfer("So good", "bad") == "So good"


def test_a_script_without_spaces_gets_none_and_can_be_kept():
    model = swap_model("差", " 很 好 ", characters=True)
    assert model.transfer("服务差。出差了。", "bad", keep=["出差"]) == "服务很好。出差了。"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "nice"}, "Unknown style 'nice'. Choose one of: bad, very_good"),
        ({"strength": "0.5"}, "must be a number from 0 to 1"),
        ({"strength": 1.5}, "must be a number from 0 to 1"),
        ({"strength": float("nan")}, "must be a number from 0 to 1"),
        ({"keep": ["[a"]}, "no valid pattern"),
        ({"texts": ["a", 5]}, r"texts\[1\] is 5"),
        ({"texts": ["a"], "to": ["bad", "bad"]}, "to has 2 styles for 1 texts"),
        ({"texts": ["a"], "to": ["nice"]}, "Unknown style 'nice'"),
        ({"keep": ["((a{999}){999}){999}"]}, "counts are too large"),
        ({"keep": ["(" * 999 + ")" * 999]}, "no valid pattern"),
    ],
)
def test_a_wrong_argument_is_named(options, message):
    with pytest.raises(RestyleError, match=message):
        MODEL.transfer(**{"texts": [], "to": "bad", **options})


@pytest.mark.parametrize("name", ["edit", "edit-search", "ar", "nar"])
def test_each_kind_writes_what_its_own_class_writes_as_readable_text(name):
    expected = json.loads((FORMATS / "expected.json").read_text())[name]
    (output,) = restyle.load(str(FORMATS / name)).transfer(["The cat ran quietly.  The old man sang quickly."], "loud")
    assert Tokenizer().normalize(output) == " ".join(expected)
    assert output[0].isupper()
    assert " ." not in output


@pytest.mark.parametrize("name", ["edit-search", "nar"])
def test_a_model_without_a_strength_refuses_one(name):
    with pytest.raises(RestyleError, match="no strength to set"):
        restyle.load(FORMATS / name).transfer(["a"], "loud", strength=0.5)


def test_a_folder_that_cannot_rewrite_is_refused(tmp_path):
    with pytest.raises(RestyleError, match="'gru' model, which does not rewrite"):
        restyle.load(FORMATS / "gru")
    folder = shutil.copytree(FORMATS / "edit", tmp_path / "model")
    (folder / "tagger.onnx").write_bytes(b"")
    with pytest.raises(RestyleError, match="damaged"):
        restyle.load(folder)


@pytest.fixture(scope="module", params=["fast", "default"])
def bundled(request):
    return restyle.load(request.param)


WORDS = ["The", "food", "wasn't", "rude", "GREAT", " ", " ", " ", ". ", "!", ",", "(", "\n", "$5", "é", "好", "\ud83d"]


@given(text=st.lists(st.sampled_from(WORDS), max_size=30).map("".join) | st.text())
def test_edits_are_in_order_and_keep_every_line_and_strength_0_makes_none(bundled, text):
    (result,) = bundled.rewrite([text], "positive", strength=1)
    assert "".join(kept + old for kept, old, _ in result.parts()) == text
    assert result.output.count("\n") == text.count("\n")
    assert bundled.transfer(text, "positive", strength=0) == text
