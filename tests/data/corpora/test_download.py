import hashlib
from dataclasses import replace

import pytest

from default import samples
from default.written_pairs import ORIGINS
from flaky_server import serving
from restyle.core.errors import RestyleError
from restyle.core.storage import write_lines
from restyle.data.corpora import download as module
from restyle.data.corpora.catalogue import fetch_corpus
from restyle.data.corpora.download import PinnedFile, download, sources
from restyle.data.corpora.paradetox import FILE, LLAMA_FILE
from restyle.data.corpora.rated import RATED_SETS
from restyle.data.corpora.reviews import Reviews
from restyle.data.corpora.settings import ParadetoxData

# The blob id is what `git hash-object` prints for the same bytes.
HELLO = PinnedFile(
    "o/r", "c0ffee", "a.txt", "ce013625030ba8dba906f756967f9e9ca394464a", hashlib.sha256(b"hello\n").hexdigest()
)
PARADETOX = ParadetoxData(source="paradetox", held_out=10, seed=0)


@pytest.fixture
def faults():
    return []


@pytest.fixture
def server(tmp_path, faults, monkeypatch):
    monkeypatch.setattr(module._RETRY, "backoff_factor", 0)
    with serving(tmp_path / "site", faults) as address:
        yield address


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


def test_a_download_outlasts_a_bad_network(tmp_path, monkeypatch, server, faults):
    write_lines(tmp_path / "site/o/r/a.txt", ["hello"])
    monkeypatch.setenv("RESTYLE_MIRROR", server)
    faults += [503, "hang up", "cut", 429]
    download([HELLO], tmp_path / "out")
    assert (tmp_path / "out/o/r/a.txt").read_bytes() == b"hello\n"
    assert not faults


@pytest.mark.parametrize(
    ("fault", "tries", "cause"),
    [("hang up", 5, "no connection"), (503, 5, "HTTP 503"), ("cut", 3, "it broke off"), (404, 1, "HTTP 404")],
)
def test_a_lasting_fault_is_named_and_leaves_no_output(tmp_path, monkeypatch, server, faults, fault, tries, cause):
    monkeypatch.delenv("RESTYLE_MIRROR", raising=False)
    monkeypatch.setattr(module, "ORIGIN", server)
    faults += [fault] * 9
    with pytest.raises(RestyleError, match=rf"\({cause}.*set RESTYLE_MIRROR"):
        fetch_corpus(PARADETOX, tmp_path / "raw")
    assert 9 - len(faults) == tries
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
    rewritten = {origin.file for origin in ORIGINS.values()}
    assert used | rated | rewritten | {FILE, LLAMA_FILE, *samples.FILES} == set(sources())
