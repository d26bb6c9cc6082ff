import shutil

import pytest

from restyle.api.model import NAMED
from restyle.training.destination import publish
from support import ROOT

MODELS = [*(file.parent for file in sorted(ROOT.glob("tests/store/formats/v*/*/model.json"))), *NAMED.values()]


@pytest.mark.parametrize("old", MODELS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_a_new_model_takes_the_place_of_all_of_the_old_one_and_of_none_of_the_users_files(old, tmp_path):
    out, new = shutil.copytree(old, tmp_path / "out"), tmp_path / "new"
    kept = {"NOTES.md": "mine", "eval/model.json": "also mine", ".git/HEAD": "main"}
    for path, text in {**{out / name: text for name, text in kept.items()}, new / "model.json": "new"}.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    publish(new, out, None)
    found = {file.relative_to(out).as_posix(): file.read_text() for file in out.rglob("*") if file.is_file()}
    assert found == {**kept, "model.json": "new"}


def test_a_rescorer_goes_and_a_users_config_stays(tmp_path):
    out = shutil.copytree(MODELS[0].with_name("nar"), tmp_path / "out")
    shutil.copytree(MODELS[0], out / "rescorer")
    (out / "config.json").write_text("mine")
    publish(NAMED["fast"], out, None)
    assert {path.name for path in out.iterdir()} == {"config.json", *(path.name for path in NAMED["fast"].iterdir())}
