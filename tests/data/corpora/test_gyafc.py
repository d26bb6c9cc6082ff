import pytest

from restyle.core.errors import RestyleError
from restyle.data.corpora.catalogue import fetch_corpus, read_corpus
from restyle.data.corpora.prepare import prepare
from restyle.data.corpora.settings import GyafcData
from support import write_gyafc


def settings(folder):
    return GyafcData(source="gyafc", folder=str(folder), domain="Family_Relationships")


def test_each_source_gets_the_four_rewrites_of_the_other_style(tmp_path):
    data = settings(write_gyafc(tmp_path))
    fetch_corpus(data, tmp_path / "raw")
    corpus, benchmark, _ = prepare(read_corpus(data, tmp_path / "raw"))
    first = benchmark.examples[0]
    assert (first.source, first.style, first.to) == ("u r so kind lol test ! !", "informal", "formal")
    assert first.references == ["you are n't very kind , test ."] * 4
    assert benchmark.examples[-1].references[0] == "u r so tall lol test ! !"
    assert corpus.train["formal"][1] == "you are n't very late , train ."


def test_a_missing_folder_says_where_to_get_it(tmp_path):
    with pytest.raises(RestyleError, match=r"nowhere.* is missing.*on request"):
        fetch_corpus(settings(tmp_path / "nowhere"), tmp_path / "raw")
    assert not list(tmp_path.iterdir())


def test_files_of_unequal_length_are_named_in_the_users_folder(tmp_path):
    folder = write_gyafc(tmp_path)
    (folder / "Family_Relationships/test/formal.ref2").write_text("One line.\n")
    with pytest.raises(RestyleError, match=r"GYAFC_Corpus.*formal.ref2 has 1 lines and .*informal has 3"):
        fetch_corpus(settings(folder), tmp_path / "raw")
    assert not (tmp_path / "raw").exists()
