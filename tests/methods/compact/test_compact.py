"""The method, on a tiny network."""

import json
import shutil
import zlib

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import ByteLevelBPETokenizer, Tokenizer

import restyle
from restyle.core.errors import RestyleError
from restyle.core.params import overlay
from restyle.data.corpora.settings import FilesData
from restyle.methods.compact.engine import SPECIAL
from restyle.methods.compact.settings import CompactSettings
from restyle.methods.compact.steps import rounded
from restyle.methods.compact.training import TrainingExample, fewer_tokens, prepare
from restyle.training.run import TrainOptions, train_model
from support import DEMO, ROOT
from toy import TINY, german_rows, write_csv

PAIRS = [(text, text.replace("leise", "SCHRILL")) for text, _ in german_rows() if "leise" in text]
STORED = ROOT / "tests/store/formats/v3/compact"


def test_it_learns_pairs_and_knows_a_sentence_that_needs_no_change(tmp_path):
    changes = {"compact": {"epochs": 100.0, "train": {"steps": 250, "batch_size": 16}}}
    (tmp_path / "tiny.yaml").write_text(json.dumps(overlay(TINY, changes)))
    data = FilesData(source="files", path=str(write_csv(tmp_path / "pairs.csv", PAIRS, ("source", "target"))))
    train_model(data, TrainOptions(tmp_path / "model", "compact", 600, profile="demo", params=tmp_path / "tiny.yaml"))
    model, (sources, targets) = restyle.load(tmp_path / "model"), zip(*PAIRS, strict=True)
    assert sum(map(str.__eq__, model.transfer(sources, "target"), targets)) > 0.9 * len(PAIRS)
    assert {result.status for result in model.rewrite(targets, "target")} == {"already in style"}


def test_a_stored_model_gives_what_it_gave_and_keeps_what_it_cannot_write():
    texts = ["Er singt leise heim.", "😀 Er\u00a0singt  leise 🍜 heim.", "Er singt leise heim, " * 22 + "€" * 30]
    expected = [text.replace("leise", "SCHRILL") for text in texts[:2]]
    assert restyle.load(STORED).transfer(texts, "target") == [*expected, texts[2]]


@pytest.mark.parametrize("name", [file.name for file in STORED.glob("*")])
def test_a_cut_or_missing_file_is_reported(tmp_path, name):
    file = shutil.copytree(STORED, tmp_path / "model") / name
    for damage in (lambda: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]), file.unlink):
        damage()
        with pytest.raises(RestyleError, match=r"damaged|not a model folder"):
            restyle.load(file.parent)


@pytest.fixture(scope="module")
def tokenizers():
    learner = ByteLevelBPETokenizer()
    learner.train_from_iterator([text for text, _ in german_rows()], 500, special_tokens=list(SPECIAL))
    whole = Tokenizer.from_str(learner.to_str())
    return whole, *fewer_tokens(whole, ["Er singt leise."] * 2, 275)


def test_a_smaller_vocabulary_keeps_the_tokens_of_the_training_text_and_their_embeddings(tokenizers):
    whole, smaller, rows = tokenizers
    assert smaller.get_vocab_size() == len(rows) < whole.get_vocab_size() - 20
    assert [rows[number] for number in smaller.encode(" Er singt leise.").ids] == whole.encode(" Er singt leise.").ids


@given(st.text() | st.just("a </s> <pad>"))
def test_a_smaller_vocabulary_spells_any_text_without_special_tokens(tokenizers, text):
    encoded = tokenizers[1].encode(text)
    assert tokenizers[1].decode(encoded.ids) == text
    assert set(encoded.tokens).isdisjoint(SPECIAL)


@pytest.mark.parametrize("levels", [2, 4, 8])
def test_rounding_costs_the_bits_that_it_promises_and_clips_nothing(levels):
    weights = np.random.default_rng(0).normal(size=(64, 2048)).astype(np.float32)
    weights[0, 0], weights[1] = 1000, 0
    integers, scales = rounded(weights, levels)
    assert (np.abs(integers / scales[:, None] - weights) <= 0.5001 / scales[:, None]).all()
    packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    bits = 8 * len(packer.compress(integers[2:].tobytes()) + packer.flush()) / integers[2:].size
    assert bits == pytest.approx(np.log2(4.13 * levels), abs=0.1)


def test_a_label_is_the_same_with_or_without_a_rewrite_or_padding():
    examples = [TrainingExample(source, "a", "b", target) for source, target in PAIRS]
    network, _ = prepare(examples, 2, CompactSettings(**DEMO["compact"]), 0, torch.device("cpu"))
    torch.nn.init.normal_(network.double().head.weight)
    requests = torch.tensor([[0, 9, 8, 2, 1], [0, 7, 6, 5, 2]])
    together, _ = network(requests, torch.tensor([[2, 0, 9, 9]]))
    alone = torch.cat([network(requests[:1, :4], None)[0], network(requests[1:], None)[0]])
    assert torch.allclose(together, alone, atol=1e-5)
    assert not torch.allclose(*alone, atol=1e-3)
