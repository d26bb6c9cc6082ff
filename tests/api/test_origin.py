import multiprocessing
import pickle
import shutil
from functools import partial

import pytest

import restyle
from restyle import RestyleError
from support import ROOT, edit

FORMATS = ROOT / "tests/store/formats"
TEXTS = ["The cat ran quietly.", "The old man sang quickly."]


@pytest.mark.parametrize("name", ["v3/edit", "v1/edit-search", "v1/ar", "v2/nar", "v3/latent"])
def test_a_pickled_model_gives_the_same_from_any_folder(monkeypatch, tmp_path, name):
    monkeypatch.chdir(FORMATS)
    model = restyle.load(name)
    expected, pickled = model.rewrite(TEXTS, "loud"), pickle.dumps(model)
    monkeypatch.chdir(tmp_path)
    assert pickle.loads(pickled).rewrite(TEXTS, "loud") == expected


def test_a_model_works_in_another_process():
    model = restyle.load(FORMATS / "v1/edit")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(partial(model.rewrite, to="loud"), TEXTS) == [model.rewrite(text, "loud") for text in TEXTS]


def test_a_pickle_never_stands_for_another_model_in_the_same_folder(tmp_path):
    folder = shutil.copytree(FORMATS / "v3/edit", tmp_path / "model")
    pickled = pickle.dumps(restyle.load(folder))
    edit(folder / "model.json", '"strength": 0.05', '"strength": 0.5')
    assert pickle.dumps(restyle.load(folder)) != pickled
    with pytest.raises(RestyleError, match="has changed since"):
        pickle.loads(pickled).transfer(TEXTS, "loud")
