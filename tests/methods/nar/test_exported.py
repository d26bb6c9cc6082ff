import shutil
import sys

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import restyle
from restyle.bench.engines import nar_copy
from restyle.bench.systems import System
from restyle.core.errors import RestyleError
from restyle.core.vocabulary import END, MASK, PAD, UNK, Vocabulary
from restyle.methods.nar.base import GRAPH
from restyle.methods.nar.exported import ExportedNar
from restyle.methods.nar.method import copy_with_decoding, open_model
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.settings import InferenceSettings
from support import edit, nar_settings, run, three_style_corpus

WORDS = ["the", "cat", "dog", "ran", "sang", "ate", "loudly", "."]
TEXTS = st.lists(st.lists(st.sampled_from([*WORDS, "Zoë", "kim"]), max_size=8).map(" ".join), max_size=5)
CHOICES = st.builds(
    InferenceSettings,
    length_radius=st.integers(0, 3),
    length_score=st.sampled_from(["mean", "sum"]),
    length_cost=st.sampled_from([0, 0.05, 1]),
)


def saved(folder, **switches):
    torch.manual_seed(0)
    model = NarModel(three_style_corpus().info, nar_settings(**switches), Vocabulary(WORDS))
    with torch.no_grad():
        model.network.output_bias[:, [PAD, MASK, END, UNK]] += 3
    model.save(folder)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("exported") / "nar")


@pytest.fixture(scope="module")
def pair(folder):
    return NarModel.load(folder), ExportedNar(folder)


@given(texts=TEXTS, choice=CHOICES)
def test_the_export_writes_what_its_model_writes_at_any_shape(pair, texts, choice):
    for each in pair:
        each.decode_with(choice)
    model, export = pair
    for style in model.corpus.styles:
        assert export.transfer(texts, style) == model.transfer(texts, style)


def test_a_user_runs_it_without_torch(folder, pair):
    program = "import sys; sys.modules.update(torch=None); from restyle.cli.main import main; main()"
    text, to = "The cat ran. Zoë sang loudly.", pair[0].corpus.styles[1]
    printed = run(sys.executable, "-c", program, "transfer", text, "--model", folder, "--to", to).stdout
    assert printed.strip() == restyle.load(folder).transfer(text, to) != text


def test_torch_runs_what_takes_more_than_one_pass_and_a_folder_with_no_export(folder, tmp_path):
    ar = saved(tmp_path / "ar", autoregressive=True)
    copy_with_decoding(folder, tmp_path / "rescored", InferenceSettings(), ar)
    nar_copy("nar-torch", System("nar", "nar", str(folder)), tmp_path / "bare")
    for own in (ar, saved(tmp_path / "id", iterative=True), tmp_path / "rescored", tmp_path / "bare"):
        assert isinstance(open_model(own, "cpu"), NarModel)


@pytest.mark.parametrize("name", [GRAPH, "vocabulary.txt"])
def test_damage_is_named(folder, tmp_path, name):
    file = shutil.copytree(folder, tmp_path / "model") / name
    edit(file, "cat\n", "") if name != GRAPH else file.write_bytes(file.read_bytes()[:999])
    with pytest.raises(RestyleError, match=name):
        restyle.load(file.parent)
