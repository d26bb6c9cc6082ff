import pytest

from restyle.core.errors import RestyleError
from restyle.metrics import pins
from restyle.metrics.settings import PretrainedModel, PretrainedSettings


def pinned(model):
    return pins.pin(
        PretrainedSettings(outside=None, similarity=PretrainedModel(model=model, revision=None), fluency=None)
    )


def test_a_local_folder_is_pinned_by_its_content(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"one")
    before = pinned(str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"two")
    assert before != pinned(str(tmp_path)) == pinned(str(tmp_path))
    assert before.fluency is None


def test_a_model_that_cannot_be_fetched_says_what_to_do(monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(pins, "snapshot_download", offline)
    with pytest.raises(RestyleError, match=r"some/model.*local folder"):
        pinned("some/model")
