from unittest.mock import patch

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import GPT2Config, GPT2LMHeadModel

from restyle.metrics import pretrained

ROWS = st.lists(st.lists(st.integers(0, 2), min_size=2, max_size=9).map(tuple), max_size=12)


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    sizes = {"vocab_size": 5, "n_embd": 8, "n_layer": 2, "n_head": 2, "n_positions": 10, "initializer_range": 1.0}
    return GPT2LMHeadModel(GPT2Config(**sizes, bos_token_id=0, eos_token_id=0)).eval()


@given(rows=ROWS, most=st.sampled_from([1, 7, 256]))
def test_each_loss_is_that_of_the_row_alone(network, rows, most):
    expected = [network(torch.tensor([row]), labels=torch.tensor([row])).loss.item() for row in rows]
    with patch.object(pretrained, "_PREFIXES", most):
        assert pretrained.shared_losses(network, rows) == pytest.approx(expected, abs=1e-4)


def test_a_common_beginning_is_read_once(network):
    read = []
    with network.register_forward_pre_hook(lambda _, inputs: read.append(inputs[0].numel())):
        pretrained.shared_losses(network, [(0, 1, 2, 3, 4), (0, 1, 2, 4, 4), (0, 1, 2, 3, 4)])
    assert read == [5]
