from functools import partial

import pytest
from huggingface_hub import hf_hub_download

from flaky_server import COMMIT, serving
from restyle.core.errors import RestyleError, naming_network_failures
from restyle.core.storage import write_json, write_lines
from restyle.nn import hub as fetching
from restyle.nn.settings import PretrainedModel

MODEL = PretrainedModel(model="some/model", revision=COMMIT)


def pinned(model):
    return fetching.exact_revision(PretrainedModel(model=model, revision=None), "Give a local folder.")


def test_a_local_folder_is_pinned_by_its_content(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"one")
    before = pinned(str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"two")
    assert before != pinned(str(tmp_path)) == pinned(str(tmp_path))


def test_a_model_that_cannot_be_fetched_says_what_to_do(monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(fetching, "snapshot_download", offline)
    with pytest.raises(RestyleError, match=r"some/model.*local folder"):
        pinned("some/model")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub of one model on this machine. Gives the faults that await its next answers, and how to ask it."""
    write_lines(tmp_path / f"hub/some/model/resolve/{COMMIT}/model.safetensors", ["weights"])
    listing = [{"type": "file", "path": "model.safetensors", "size": 8, "oid": "a"}]
    write_json(tmp_path / f"hub/api/models/some/model/tree/{COMMIT}", listing)
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    with serving(tmp_path / "hub", faults := []) as address:
        where = {"endpoint": address, "cache_dir": tmp_path / "cache", "token": False}
        monkeypatch.setattr(fetching, "snapshot_download", partial(fetching.snapshot_download, **where))
        yield faults, where


def test_an_announced_download_gives_its_size_only_the_first_time(hub, capsys):
    for is_first in (True, False):
        assert (fetching.locate(MODEL, announced=True) / "model.safetensors").exists()
        assert ("some/model from huggingface.co, which is 0.0 GB" in capsys.readouterr().err) == is_first


def test_the_hubs_library_retries(hub):
    assert not fetching.is_fetched(MODEL)
    hub[0].extend([503, "hang up", None, "hang up"])
    assert (fetching.locate(MODEL) / "model.safetensors").read_text() == "weights\n"
    assert fetching.is_fetched(MODEL)
    assert not hub[0]


def test_a_download_that_keeps_breaking_off_is_named_whoever_asked_for_it(hub):
    hub[0].extend([None, *["hang up"] * 30])
    with pytest.raises(RestyleError, match=r"some/model \(RemoteProtocolError\)"):
        fetching.locate(MODEL)
    assert not fetching.is_fetched(MODEL)
    with pytest.raises(RestyleError, match=r"A download failed \(RemoteProtocolError"), naming_network_failures():
        hf_hub_download(MODEL.model, "model.safetensors", revision=COMMIT, **hub[1])
