import copy
import pickle

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from restyle.methods.nar.decoding import decode_autoregressive, decode_length_candidates
from restyle.methods.nar.lean import LeanNetwork
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.rewriting import rewrite_greedily, rewrite_in_parallel
from restyle.nn.batching import pad
from restyle.nn.devices import CPU
from restyle.text.vocabulary import END, MASK, PAD, UNK, Vocabulary
from support import nar_network, nar_settings, three_style_corpus

ROWS = st.lists(
    st.lists(st.sampled_from([UNK, *range(4, 12)]), max_size=9).map(lambda row: [*row, END]), min_size=1, max_size=8
)
DEVICES = [CPU, *([torch.device("cuda")] if torch.cuda.is_available() else [])]


@torch.no_grad()
def shaken(autoregressive, device):
    """No norm or bias has the value that it starts with, and the special symbols are tempting."""
    network = nar_network(autoregressive)
    for weight in network.parameters():
        weight += 0.2 * torch.randn_like(weight)
    network.output_bias[:, [PAD, MASK]] += 3
    network.output_bias[0, UNK] += 2
    network.output_bias[1, END] += 2
    return network.to(device)


def words(tokens):
    return [row[: row.index(END)] for row in tokens.tolist()]


@pytest.mark.parametrize("device", DEVICES, ids=str)
@given(rows=ROWS, style=st.integers(0, 2), extra=st.integers(0, 4))
def test_greedy_rewriting_writes_what_training_decodes(device, rows, style, extra):
    network, tokens = shaken(True, device), pad(rows, device)
    expected = words(decode_autoregressive(network, network.encode(tokens), style, extra))
    assert rewrite_greedily(LeanNetwork(network), tokens, style, extra) == expected


@pytest.mark.parametrize("device", DEVICES, ids=str)
@pytest.mark.parametrize("iterative", [False, True])
@given(
    rows=ROWS,
    style=st.integers(0, 2),
    decoding=st.fixed_dictionaries(
        {
            "length_radius": st.integers(0, 3),
            "iterations": st.integers(1, 5),
            "length_score": st.sampled_from(["mean", "sum"]),
            "length_cost": st.sampled_from([0.0, 0.05]),
        }
    ),
)
def test_parallel_rewriting_writes_what_training_decodes(device, iterative, rows, style, decoding):
    network, tokens, settings = shaken(False, device), pad(rows, device), nar_settings(decoding=decoding).decoding
    expected = words(decode_length_candidates(network, network.encode(tokens), style, settings, iterative=iterative))
    assert rewrite_in_parallel(LeanNetwork(network), tokens, style, settings, iterative=iterative) == expected


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
@pytest.mark.parametrize("autoregressive", [True, False])
def test_a_model_and_its_copy_each_rewrite_with_their_own_latest_weights(autoregressive, duplicate):
    torch.manual_seed(0)
    vocabulary, texts = Vocabulary(list("abcdefgh")), ["a b c d", "e f g h a b", "c c e"]
    first, second = (
        NarModel(three_style_corpus().info, nar_settings(autoregressive=autoregressive), vocabulary) for _ in range(2)
    )
    before, copied = first.transfer(texts, "loud"), duplicate(first)
    copied.network.load_state_dict(second.network.state_dict())
    assert copied.transfer(texts, "loud") == second.transfer(texts, "loud") != before == first.transfer(texts, "loud")
