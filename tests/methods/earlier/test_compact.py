"""A stored model of the kind `compact`."""

import shutil

import pytest

import restyle
from restyle.core.errors import RestyleError
from support import ROOT

STORED = ROOT / "tests/store/formats/v3/compact"


def test_a_stored_model_gives_what_it_gave_and_keeps_what_it_cannot_write():
    texts = ["Er singt leise heim.", "😀 Er\u00a0singt  leise 🍜 heim.", "Er singt leise heim, " * 22 + "€" * 30]
    expected = [text.replace("leise", "SCHRILL") for text in texts[:2]]
    assert restyle.load(STORED).transfer(texts, "target") == [*expected, texts[2]]


@pytest.mark.parametrize("name", [file.name for file in STORED.glob("*")])
def test_a_cut_or_missing_file_is_reported(tmp_path, name):
    file = shutil.copytree(STORED, tmp_path / "model") / name
    for damage in (lambda: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]), file.unlink):
        damage()
        with pytest.raises(RestyleError, match=r"damaged|not a model folder"):
            restyle.load(file.parent)
