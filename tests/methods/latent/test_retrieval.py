import sys
from dataclasses import replace

import numpy as np
import pytest

from restyle.core.errors import RestyleError
from restyle.methods.latent.retrieval import (
    Embedded,
    embed_corpus,
    find_pairs,
    load_encoder,
    load_retrieved,
    open_embeddings,
    save_retrieved,
)
from restyle.methods.latent.settings import EmbeddingSettings, PairSettings
from restyle.methods.run import ResumableWork
from restyle.nn.devices import CPU


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr("restyle.methods.latent.retrieval._BATCH", 4)


def search(**changes):
    return PairSettings(**{"threshold": -1, "exact_up_to": 10**6, "probes": 1, "recall_queries": 5000, **changes})


def embedding(**changes):
    return EmbeddingSettings(**{"model": "unused", "revision": None, "sentences": None, "seed": 0, **changes})


def at_angles(**degrees):
    angles = np.radians(list(degrees.values()))
    return Embedded(list(degrees), np.stack([np.cos(angles), np.sin(angles)], axis=1))


def test_a_partner_is_the_nearest_of_any_other_style_if_above_beta(tmp_path):
    styles = [at_angles(a=0, b=1, c=180), at_angles(d=20, e=100), at_angles(f=-10, g=90)]
    pairs, report = find_pairs(styles, search(threshold=0.9))
    assert pairs == [("a", "f"), ("b", "f"), ("d", "b"), ("e", "g"), ("f", "a"), ("g", "e")]
    assert (report["kept"], report["exact"], report["recall"]) == (85.71, True, 100)
    assert ("c", "e") in find_pairs(styles, search(threshold=0.1)).pairs
    save_retrieved(pairs, tmp_path / "pairs.tsv")
    assert load_retrieved(tmp_path / "pairs.tsv") == pairs


def test_the_reported_recall_is_the_approximate_indexs_true_recall():
    vectors = np.random.default_rng(0).normal(size=(2, 5000, 8))
    vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
    styles = [Embedded([f"{style}-{row}" for row in range(5000)], vectors[style]) for style in (0, 1)]
    exact, recalls = set(find_pairs(styles, search()).pairs), []
    for probes in (1, 8):
        pairs, report = find_pairs(styles, search(exact_up_to=999, probes=probes))
        assert not report["exact"]
        assert report["recall"] == pytest.approx(100 * len(exact.intersection(pairs)) / 10_000, abs=0.11)
        recalls.append(report["recall"])
    assert recalls[0] < 80 < 97 < recalls[1]


@pytest.mark.parametrize(("sentences", "expected"), [(None, 9), (6, 6), (50, 9)])
def test_distinct_lines_are_embedded_detokenised_and_in_batches(toy, bag_of_words, tmp_path, sentences, expected):
    sizes = []

    def encoder(texts):
        sizes.append(len(texts))
        return bag_of_words(texts)

    doubled = replace(toy, train={style: lines * 2 for style, lines in toy.train.items()})
    embed_corpus(doubled, embedding(sentences=sentences), encoder, tmp_path / "vectors")
    assert max(sizes) == 4
    for style, (lines, vectors) in zip(toy.train, open_embeddings(tmp_path / "vectors", toy.info.styles), strict=True):
        assert len(lines) == len(set(lines) & set(toy.train[style])) == expected
        assert np.allclose(vectors, bag_of_words([line.replace(" .", ".") for line in lines]), atol=1e-3)


def test_a_missing_library_or_model_is_named(monkeypatch, tmp_path):
    with pytest.raises(RestyleError, match=r"Cannot load .* latent\.retrieval\.embedding\.model"):
        load_encoder(embedding(model=str(tmp_path)), CPU)
    monkeypatch.setitem(sys.modules, "faiss", None)
    with pytest.raises(RestyleError, match="pip install faiss-cpu"):
        find_pairs([at_angles(a=0), at_angles(b=0)], search())


def test_faiss_never_meets_torch(monkeypatch, tmp_path):
    (tmp_path / "faiss.py").write_text("import sys\nraise LookupError('torch' in sys.modules)\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "torch" in sys.modules
    with pytest.raises(LookupError, match="False"):
        find_pairs([at_angles(a=0), at_angles(b=0)], search())


def test_an_interrupted_embedding_goes_on_from_its_last_batch(toy, bag_of_words, tmp_path):
    def encoder(texts):
        asked.append(texts)
        if len(asked) == 5:
            raise KeyboardInterrupt
        return bag_of_words(texts)

    asked, pieces = [], ResumableWork(tmp_path / "checkpoint.pt")
    with pytest.raises(KeyboardInterrupt):
        embed_corpus(toy, embedding(), encoder, tmp_path / "resumed", pieces)
    embed_corpus(toy, embedding(), encoder, tmp_path / "resumed", pieces)
    embed_corpus(toy, embedding(), bag_of_words, tmp_path / "unbroken")
    assert len(asked) == 9 + 1
    for file in (tmp_path / "unbroken").iterdir():
        assert (tmp_path / "resumed" / file.name).read_bytes() == file.read_bytes()
