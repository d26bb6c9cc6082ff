import pytest
import torch

from restyle.core.vocabulary import END, MASK, PAD
from restyle.methods.nar.losses import Likelihoods, contrastive_loss, hinge_loss, slots_less_one
from restyle.methods.nar.settings import ContrastSettings
from support import nar_network

PRINTED = ContrastSettings(score="sum", anchor_weight=1.0)


def likelihoods(total, slots):
    return Likelihoods(torch.tensor([total], requires_grad=True), torch.tensor([slots]))


@pytest.mark.parametrize(
    ("settings", "negative", "expected"),
    [
        (ContrastSettings(), -3.0, (-1 + 1 + 0.5) + 0.5 * 1),
        (ContrastSettings(), -6.0, 0 + 0.5 * 2),
        (ContrastSettings(margin=2.0), -6.0, (-2 + 2 + 0.5) + 0.5 * 2),
        (PRINTED, -1.5, (-1.5 + 1 + 2) + 1.5),
        (PRINTED, -6.0, 0 + 6),
    ],
)
def test_eq_6_by_hand(settings, negative, expected):
    assert hinge_loss(likelihoods(-2.0, 4), likelihoods(negative, 3), settings).item() == pytest.approx(expected)


def test_as_printed_an_active_hinge_does_not_lower_the_negative_and_our_default_does():
    def push(settings):
        negative = likelihoods(-1.0, 1)
        return torch.autograd.grad(hinge_loss(likelihoods(-1.0, 1), negative, settings), negative.sum)[0].item()

    assert (push(PRINTED), push(ContrastSettings())) == (0, 0.5)


def test_the_negative_lacks_any_one_word_and_keeps_its_end():
    torch.manual_seed(0)
    tokens = torch.tensor([[4, 5, 6, END, PAD]]).expand(100, -1)
    shorter = {tuple(row) for row in tokens.gather(1, slots_less_one(tokens)).tolist()}
    assert shorter == {(5, 6, END, PAD), (4, 6, END, PAD), (4, 5, END, PAD)}


def test_the_negative_is_the_models_own_best_output_one_token_shorter():
    model, inputs = nar_network(False), torch.tensor([[MASK, MASK, MASK, END], [MASK, END, PAD, PAD]])
    source = model.encode(torch.tensor([[4, 5, 6, END], [7, END, PAD, PAD]]))
    positive = Likelihoods(torch.tensor([-3.0, -50.0]), torch.tensor([3, 1]))
    loss = contrastive_loss(model, source, 0, inputs, inputs == MASK, positive, ContrastSettings(margin=5.0))

    states = model.decode_slots(model.encode(torch.tensor([[4, 5, 6, END]])), 0, torch.tensor([[MASK, MASK, END]]))
    negative = model.logits(states, 0)[0, :2].log_softmax(-1)[:, 4:].amax(-1).mean().item()
    # The sentence of one word has no negative, and does not count.
    assert loss.item() == pytest.approx(negative + 5 + 1 - 0.5 * negative)
