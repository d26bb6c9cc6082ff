import shutil

import pytest
import torch

from restyle.core.errors import RestyleError
from restyle.core.params import Params, overlay
from restyle.core.vocabulary import Vocabulary
from restyle.methods.nar.method import redecode
from restyle.methods.nar.model import NarModel
from restyle.methods.run import Run
from restyle.pipeline.graph import expand
from restyle.pipeline.schema import validate
from support import DEMO, ROOT, nar_settings, three_style_corpus


def test_it_has_its_own_jobs_after_those_that_train_the_weights():
    jobs = expand(validate({**DEMO, "profile": "p", "grid": {"corpora": {"demo": ["nar-b0"]}, "seeds": [2]}}))
    assert [list(jobs[group]) for group in ("nar", "transfer")] == [["p-demo-nar-s2"], ["p-demo-nar-b0-s2"]]
    assert jobs["redecode"]["p-demo-nar-b0-s2"]["weights"] == "nar"


def test_weights_of_another_method_are_refused():
    with pytest.raises(RestyleError, match=r"variants\.nar-b0\.weights names the unknown nar variant 'edit'"):
        validate(overlay(DEMO, {"variants": {"nar-b0": {"weights": "edit"}}}))


def test_only_the_named_setting_changes_and_only_in_the_copy(tmp_path):
    source = shutil.copytree(ROOT / "tests/store/formats/v1/nar", tmp_path / "models/nar-s1")
    redecode(run := Run(Params(DEMO), {"dir": tmp_path, "variant": "nar-b0", "seed": 1, "weights": "nar"}))
    old, new = (NarModel.load(path).settings.decoding for path in (source, run.model))
    assert old != new == old.model_copy(update={"length_radius": 0})
    assert (source / "weights.safetensors").read_bytes() == (run.model / "weights.safetensors").read_bytes()


def rescoring(**switches):
    variant = {"method": "redecode", "weights": "nar", "rescorer": "ar", **switches}
    return {**overlay(DEMO, {"variants": {"mine": variant}}), "grid": {"corpora": {"demo": ["mine"]}, "seeds": [1]}}


def test_a_rescorer_is_trained_first_and_travels_in_the_models_folder(tmp_path):
    jobs = expand(validate(rescoring()))
    assert ({job["variant"] for job in jobs["nar"].values()}, len(jobs["rescore"])) == ({"ar", "nar"}, 1)
    corpus = three_style_corpus()
    texts, vocabulary = corpus.dev["calm"], Vocabulary(sorted(set(" ".join(corpus.train["calm"]).split())))
    torch.manual_seed(0)
    nar, ar = (NarModel(corpus.info, nar_settings(autoregressive=each), vocabulary) for each in (False, True))
    nar.save(tmp_path / "models/nar-s1")
    ar.save(tmp_path / "models/ar-s1")
    redecode(run := Run(Params(rescoring()), {**jobs["rescore"].popitem()[1], "dir": tmp_path}))
    shutil.rmtree(tmp_path / "models/ar-s1")
    own, nar.rescorer = nar.transfer(texts, "loud"), ar
    assert own != nar.transfer(texts, "loud") == (model := NarModel.load(run.model)).transfer(texts, "loud")
    assert model.passes("any words") == 2


@pytest.mark.parametrize("switches", [{"rescorer": "nar-kd"}, {"weights": "ar"}, {"rescorer": "edit"}])
def test_a_rescorer_that_does_not_fit_is_refused(switches):
    with pytest.raises(RestyleError, match=r"variants\.mine\.rescorer"):
        expand(validate(rescoring(**switches)))
