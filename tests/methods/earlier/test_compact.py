"""A stored model of the kind `compact`."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from ctranslate2 import StorageView

import restyle
from restyle.core.errors import RestyleError
from restyle.nn.ctranslate import first_word_odds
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


def test_a_gpu_without_cublas_12_gives_way_to_the_cpu(monkeypatch, capsys):
    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 1)
    monkeypatch.setattr("restyle.nn.ctranslate._CUBLAS", "libabsent.so.12")
    assert restyle.load(STORED, device="cuda").transfer("Er singt leise heim.", "target") == "Er singt SCHRILL heim."
    assert "cannot be loaded, so this model runs on the CPU" in capsys.readouterr().err


def test_logits_that_cuda_has_padded_give_the_same_labels():
    logits = StorageView.from_array(padded := np.array([9, 0, np.log(3), 99, 99], np.float32))
    translator = SimpleNamespace(translate_batch=lambda *_, **__: [SimpleNamespace(logits=[[logits]])])
    assert first_word_odds(translator, [["a"]], [1, 2], len(padded))[0] == pytest.approx([0.25, 0.75])


def test_a_missing_gpu_is_named_and_is_not_taken_for_damage(capsys):
    assert restyle.load(STORED, device="cuda:99").transfer("Er singt leise heim.", "target") == "Er singt SCHRILL heim."
    assert "finds no device cuda:99" in capsys.readouterr().err
    with pytest.raises(RestyleError, match="not on 'tpu'"):
        restyle.load(STORED, device="tpu")
