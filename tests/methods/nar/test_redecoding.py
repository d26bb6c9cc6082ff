import shutil

import pytest

from restyle.core.errors import RestyleError
from restyle.core.params import Params, overlay
from restyle.methods.nar.method import redecode
from restyle.methods.nar.model import NarModel
from restyle.methods.run import Run
from restyle.pipeline.graph import expand
from restyle.pipeline.schema import validate
from support import DEMO, ROOT


def test_it_has_its_own_jobs_after_those_that_train_the_weights():
    jobs = expand(validate({**DEMO, "profile": "p", "grid": {"corpora": {"demo": ["nar-kd-nocost"]}, "seeds": [2]}}))
    assert [list(jobs[group]) for group in ("nar_kd", "transfer")] == [
        ["p-demo-nar-kd-s2"],
        ["p-demo-nar-kd-nocost-s2"],
    ]
    assert jobs["redecode"]["p-demo-nar-kd-nocost-s2"]["weights"] == "nar-kd"


def test_weights_of_another_method_are_refused():
    with pytest.raises(RestyleError, match=r"variants\.nar-b0\.weights names the unknown nar variant 'edit'"):
        validate(overlay(DEMO, {"variants": {"nar-b0": {"weights": "edit"}}}))


def test_only_the_named_setting_changes_and_only_in_the_copy(tmp_path):
    source = shutil.copytree(ROOT / "tests/store/formats/v1/nar", tmp_path / "models/nar-s1")
    redecode(run := Run(Params(DEMO), {"dir": tmp_path, "variant": "nar-b0", "seed": 1, "weights": "nar"}))
    old, new = (NarModel.load(path).settings.decoding for path in (source, run.model))
    assert old != new == old.model_copy(update={"length_radius": 0})
    assert (source / "weights.safetensors").read_bytes() == (run.model / "weights.safetensors").read_bytes()
