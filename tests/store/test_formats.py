"""Model folders of every format version go on opening, and go on giving what they gave."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

import restyle
from restyle.core.errors import RestyleError
from restyle.core.model_folder import FORMAT_VERSION
from restyle.methods.edit.model import load_editor
from restyle.methods.edit.teacher import Teacher
from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.model import LatentModel
from restyle.methods.nar.exported import ExportedNar
from restyle.methods.nar.model import NarModel
from restyle.metrics.gru import GruLanguageModel
from restyle.metrics.word_models import WordVectors
from restyle.nn.classifier import Classifier
from support import edit

FORMATS = Path(__file__).parent / "formats"
TEXTS = ["the cat ran quietly .", "the old man sang quickly ."]
USES = {
    "ar": lambda path: NarModel.load(path).transfer(TEXTS, "loud"),
    "nar": lambda path: NarModel.load(path).transfer(TEXTS, "loud"),
    "latent": lambda path: LatentModel.load(path).transfer(TEXTS, "loud"),
    "autoencoder": lambda path: list(map(" ".join, Autoencoder.load(path).reconstruct([*map(str.split, TEXTS)]))),
    "edit": lambda path: load_editor(path).transfer(TEXTS, "loud"),
    "edit-search": lambda path: Teacher(path).transfer(TEXTS, "loud"),
    "textcnn": lambda path: Classifier.load(path).probabilities(TEXTS)[0],
    "gru": lambda path: GruLanguageModel.load(path).perplexity([text.split() for text in TEXTS]),
    "vectors": lambda path: WordVectors.load(path).distance(*(text.split() for text in TEXTS)),
}
# A version has a sample of each kind of model that it added or changed.
SAMPLES = {
    (version, name): expected
    for version in range(1, FORMAT_VERSION + 1)
    for name, expected in json.loads((FORMATS / f"v{version}/expected.json").read_text()).items()
}


@pytest.mark.parametrize(("version", "name"), SAMPLES)
def test_a_stored_model_gives_what_it_gave(version, name):
    expected = SAMPLES[version, name]
    if name in ("textcnn", "gru", "vectors"):
        expected = pytest.approx(expected, abs=1e-4)
    assert USES[name](FORMATS / f"v{version}" / name) == expected


@pytest.mark.parametrize(("version", "name"), SAMPLES)
def test_a_missing_or_cut_file_is_reported(tmp_path, version, name):
    folder = shutil.copytree(FORMATS / f"v{version}" / name, tmp_path / "model")
    for file in list(folder.iterdir()):
        whole = file.read_bytes()
        for damage in (partial(file.write_bytes, whole[: len(whole) // 2]), file.unlink):
            damage()
            with pytest.raises(RestyleError, match=r"damaged|not a model folder") as error:
                USES[name](folder)
            assert file.name in str(error.value)
        file.write_bytes(whole)


@pytest.mark.parametrize(("version", "name"), SAMPLES)
def test_a_folder_whose_text_was_saved_on_windows_gives_the_same(tmp_path, version, name):
    folder = shutil.copytree(FORMATS / f"v{version}" / name, tmp_path / "model")
    for file in folder.iterdir():
        if file.suffix in (".json", ".txt", ".arpa"):
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    (folder / "vocabulary.txt").write_bytes(b"\xef\xbb\xbf" + (folder / "vocabulary.txt").read_bytes().rstrip())
    assert USES[name](folder) == USES[name](FORMATS / f"v{version}" / name)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("vocabulary.txt", "cat\n", "dog\n"),
        ("vocabulary.txt", "cat\n", ""),
        ("model.json", '"kind"', "kind"),
        ("model.json", '"calm",', ""),
        ("model.json", '"0 * > loudly"', '"loudly"'),
        ("model.json", '"strength"', '"force"'),
    ],
)
def test_an_edited_file_is_named(tmp_path, name, old, new):
    folder = shutil.copytree(FORMATS / "v3/edit", tmp_path / "model")
    edit(folder / name, old, new)
    with pytest.raises(RestyleError, match=name):
        load_editor(folder)


def test_a_stored_pretrained_model_gives_what_it_gave():
    model = restyle.load(FORMATS / "v3/seq2seq")
    assert model.transfer(["Er singt leise heim.", "Sie isst sanft weiter."], "target") == [
        "Er singt SCHRILL heim.",
        "Sie isst SCHRILL weiter.",
    ]


def test_a_stored_adapter_gives_what_it_gave():
    results = restyle.load(FORMATS / "v3/adapter").rewrite(["The tea was bad.", "The film was good."], "positive")
    assert [(result.output, result.status) for result in results] == [
        ("The tea was good.", "changed"),
        ("The film was good.", "already in style"),
    ]


def test_a_stored_export_of_nar_gives_what_its_weights_gave():
    assert ExportedNar(FORMATS / "v3/nar").transfer(TEXTS, "loud") == SAMPLES[1, "nar"]


def test_a_newer_version_and_another_kind_are_refused(tmp_path):
    with pytest.raises(RestyleError, match="holds a 'gru' model"):
        NarModel.load(FORMATS / "v1/gru")
    (tmp_path / "model.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(RestyleError, match="Upgrade restyle"):
        NarModel.load(tmp_path)
