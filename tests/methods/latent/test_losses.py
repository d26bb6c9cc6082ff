from math import e, exp, log

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from restyle.core.vocabulary import END, PAD
from restyle.methods.latent.losses import (
    contrastive_loss,
    direction_losses,
    reconstruction_loss,
    siamese_loss,
    style_losses,
)


def test_eq_4_is_a_mean_over_the_real_tokens():
    logits = torch.tensor([0.125, 0.125, 0.25, 0.5]).log().expand(2, 3, 4)
    target = torch.tensor([[3, 3, END], [END, PAD, PAD]])
    assert reconstruction_loss(logits, target, 0).item() == pytest.approx((1 + 1 + 2 + 2) / 4 * log(2))
    assert reconstruction_loss(logits, target, 0.2).item() == pytest.approx((0.8 * 6 / 4 + 0.2 * 9 / 4) * log(2))


def test_eq_1_and_5_to_8_by_hand():
    anchors, partners = torch.tensor([[2.0, 0], [0, 5]]), torch.tensor([[1.0, 0], [3, 4]])
    # The cosines are 1 and 0.6 for the first anchor, and 0 and 0.8 for the second.
    total = -log(exp(2) / (exp(2) + exp(1.2))) - log(exp(1.6) / (1 + exp(1.6)))
    assert contrastive_loss(anchors, partners, 0.5, "sum").item() == pytest.approx(total)
    assert contrastive_loss(anchors, partners, 0.5, "mean").item() == pytest.approx(total / 2)


@given(st.integers(2, 5), st.integers(0, 99))
def test_eq_2_is_the_cross_entropy(styles, seed):
    torch.manual_seed(seed)
    logits, wanted = 3 * torch.randn(6, styles), torch.randint(styles, (6,))
    expected = functional.cross_entropy(logits, wanted, reduction="none")
    assert torch.allclose(style_losses(logits, wanted), expected, atol=1e-5)


def test_eq_12_and_13_set_each_positive_against_the_negatives_alone():
    positive, negative = torch.tensor([[0.5, 0.0]]), torch.tensor([[0.0, -0.5, 0.5]])
    rivals = 1 + 1 / e + e
    expected = -log(e / (e + rivals)) - log(1 / (1 + rivals))
    assert siamese_loss(positive, negative, 0.5).item() == pytest.approx(expected)
    assert siamese_loss(positive.repeat(3, 1), negative.repeat(3, 1), 0.5).item() == pytest.approx(expected)


def test_eq_14_by_hand():
    losses = direction_losses(torch.tensor([[0.5, 0.25], [0, 0]]), torch.tensor([[0.125], [1]]))
    assert losses.tolist() == [-0.625, 1]
