import pickle

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import restyle
from restyle.bench.conversion import export_nar
from restyle.bench.engines import ConvertedModel, ExportedNar
from restyle.core.errors import RestyleError
from restyle.core.vocabulary import END, MASK, PAD, UNK, Vocabulary
from restyle.methods.nar.model import NarModel
from support import ROOT, nar_settings, three_style_corpus

WORDS = ["the", "cat", "dog", "ran", "sang", "ate", "loudly", "."]
TEXTS = st.lists(st.lists(st.sampled_from([*WORDS, "Zoë", "kim"]), max_size=8).map(" ".join), max_size=5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    torch.manual_seed(0)
    model = NarModel(three_style_corpus().info, nar_settings(decoding={"length_cost": 0.05}), Vocabulary(WORDS))
    with torch.no_grad():
        model.network.output_bias[:, [PAD, MASK, END, UNK]] += 3
    model.save((folder := tmp_path_factory.mktemp("exported")) / "nar")
    export_nar(folder / "nar", folder / "export", "float32")
    return folder


@pytest.fixture(scope="module")
def pair(folder):
    return NarModel.load(folder / "nar"), ExportedNar(folder / "export")


@given(texts=TEXTS)
def test_in_float32_the_export_writes_what_its_model_writes_at_any_shape(pair, texts):
    model, export = pair
    for style in model.corpus.styles:
        assert export.transfer(texts, style) == model.transfer(texts, style)


def test_a_converted_model_handles_text_as_ours_do_and_can_go_to_a_worker(folder):
    ours, text = restyle.load(folder / "nar"), "The cat ran.  Zoë sang loudly."
    converted = pickle.loads(pickle.dumps(ConvertedModel(folder / "export", 2)))
    assert converted.transfer(text, ours.styles[1]) == ours.transfer(text, ours.styles[1]) != text


def test_a_model_of_several_passes_is_refused(tmp_path):
    with pytest.raises(RestyleError, match="only a single pass"):
        export_nar(ROOT / "tests/store/formats/v1/ar", tmp_path / "export")
