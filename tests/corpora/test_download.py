import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import requests

from restyle.core.errors import RestyleError
from restyle.corpora import download as module
from restyle.corpora.catalogue import fetch_corpus
from restyle.corpora.download import Source, download, sources
from restyle.corpora.paradetox import FILE, LLAMA_FILE
from restyle.corpora.rated import RATED_SETS
from restyle.corpora.reviews import Reviews
from restyle.corpora.settings import ParadetoxData
from restyle.quality.fitting.fault_examples import SENTENCES
from restyle.store.atomic import write_lines

# The blob id is what `git hash-object` prints for the same bytes.
HELLO = Source(
    "o/r", "c0ffee", "a.txt", "ce013625030ba8dba906f756967f9e9ca394464a", hashlib.sha256(b"hello\n").hexdigest()
)
PARADETOX = ParadetoxData(source="paradetox", held_out=10, seed=0)


@pytest.fixture
def server(tmp_path):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("source", [HELLO, replace(HELLO, sha256="-")], ids=["sha256", "blob id"])
@pytest.mark.parametrize("place", ["origin", "mirror url", "mirror folder"])
def test_a_file_is_verified_wherever_it_comes_from(tmp_path, monkeypatch, server, source, place):
    served = tmp_path / "site" / ("o/r/c0ffee/a.txt" if place == "origin" else "o/r/a.txt")
    monkeypatch.setattr(module, "ORIGIN", server)
    monkeypatch.setenv("RESTYLE_MIRROR", {"origin": "", "mirror url": server}.get(place, str(tmp_path / "site")))
    with pytest.raises(RestyleError, match=r"Cannot fetch.*RESTYLE_MIRROR"):
        download([source], tmp_path / "out")
    write_lines(served, ["hello\r"])
    with pytest.raises(RestyleError, match="wrong checksum"):
        download([source], tmp_path / "out")
    write_lines(served, ["hello"])
    download([source], tmp_path / "out")
    assert (tmp_path / "out/o/r/a.txt").read_bytes() == b"hello\n"


def test_no_network_and_no_mirror(tmp_path, monkeypatch):
    def offline(*_, **__):
        raise requests.ConnectionError

    monkeypatch.delenv("RESTYLE_MIRROR", raising=False)
    monkeypatch.setattr(requests, "get", offline)
    with pytest.raises(RestyleError, match=r"no connection.*set RESTYLE_MIRROR"):
        fetch_corpus(PARADETOX, tmp_path / "raw")
    assert not list(tmp_path.iterdir())


def test_a_wrong_checksum_leaves_no_output(tmp_path, monkeypatch):
    write_lines(tmp_path / "mirror" / FILE, ["tampered"])
    monkeypatch.setenv("RESTYLE_MIRROR", str(tmp_path / "mirror"))
    with pytest.raises(RestyleError, match="wrong checksum"):
        fetch_corpus(PARADETOX, tmp_path / "data/raw")
    assert not list((tmp_path / "data").iterdir())


def test_the_corpora_use_exactly_the_catalogued_files():
    used = {file for name in ("yelp", "yelp-small", "amazon", "amazon-small") for file in Reviews(name).files()}
    rated = {name for ratings in RATED_SETS.values() for name in ratings.files()}
    assert used | rated | {FILE, LLAMA_FILE, *SENTENCES} == set(sources())
