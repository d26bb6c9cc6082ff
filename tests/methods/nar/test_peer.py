import pickle

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import restyle
from restyle.bench.conversion import convert
from restyle.bench.engines import ConvertedModel, Peer
from restyle.bench.jobs import peers
from restyle.bench.systems import PEERS
from restyle.core.errors import RestyleError
from restyle.core.vocabulary import END, MASK, PAD, UNK, Vocabulary
from restyle.methods.nar.model import NarModel
from support import ROOT, nar_settings, three_style_corpus

WORDS = ["the", "cat", "dog", "ran", "sang", "ate", "loudly", "."]
TEXTS = st.lists(st.lists(st.sampled_from([*WORDS, "Zoë", "kim", "</s>"]), max_size=8).map(" ".join), max_size=5)


@pytest.fixture(scope="module", params=[False, True], ids=["own output weights", "tied"])
def pair(request, tmp_path_factory):
    torch.manual_seed(0)
    settings = nar_settings(autoregressive=True, network={"tie_output": request.param})
    model, folder = NarModel(three_style_corpus().info, settings, Vocabulary(WORDS)), tmp_path_factory.mktemp("peer")
    with torch.no_grad():
        for weight in model.network.parameters():  # No norm or bias may keep the value that it starts with.
            weight += 0.2 * torch.randn_like(weight)
        model.network.output_bias[:, [PAD, MASK]] += 5
        model.network.output_bias[0, UNK] += 2
        model.network.output_bias[1, END] += 2
    model.save(folder / "ar")
    convert(folder / "ar", folder / "peer", "float32")
    return model, Peer(folder / "peer")


@given(texts=TEXTS)
def test_in_float32_the_peer_writes_what_the_ar_model_writes(pair, texts):
    model, peer = pair
    for style in model.corpus.styles:
        assert peer.transfer(texts, style) == model.transfer(texts, style)


def test_a_converted_model_handles_text_as_ours_do_and_can_go_to_a_worker(tmp_path):
    convert(source := ROOT / "tests/store/formats/v1/ar", tmp_path / "peer", "float32")
    converted, text = pickle.loads(pickle.dumps(ConvertedModel(tmp_path / "peer", 2))), "The cat ran quietly.  It sang."
    assert converted.transfer(text, "loud") == restyle.load(source).transfer(text, "loud") != text


def test_a_nar_model_is_refused(tmp_path):
    with pytest.raises(RestyleError, match="only autoregressively"):
        convert(ROOT / "tests/store/formats/v2/nar", tmp_path / "peer")


def test_both_peers_are_made_and_compared(tmp_path):
    folders = {name: str(tmp_path / name) for name in PEERS}
    source = ROOT / "tests/store/formats/v1/ar"
    model = NarModel.load(source)
    texts = [" ".join(model.vocabulary.words[first : first + 3]) for first in range(6)]
    agreement = peers(str(source), folders, texts, model.corpus.styles[0])["agreement"]
    assert agreement.keys() == PEERS.keys() and agreement["ar-ctranslate2-float32"] == 100
    assert len({(tmp_path / name / "0/model.bin").read_bytes() for name in PEERS}) == 2
