"""Contrastive learning against omitted words: Ma and Li's section 3.3."""

import torch
from torch import Tensor

from restyle.methods.nar.decoding import parallel_tokens
from restyle.methods.nar.masking import Likelihoods, slot_likelihoods
from restyle.methods.nar.network import Encoded, StyleTransformer
from restyle.methods.nar.settings import ContrastSettings
from restyle.nn.layers import lengths_of


def hinge_loss(positive: Likelihoods, negative: Likelihoods, settings: ContrastSettings) -> Tensor:
    """Eq. 6, for each sentence: max(log p(ỹ*) + η − log p(ỹ), 0) − w·log p(ỹ*)."""
    wanted, shorter = (part.mean if settings.score == "mean" else part.sum for part in (positive, negative))
    return (shorter + settings.margin - wanted).relu() - settings.anchor_weight * shorter


def slots_less_one(tokens: Tensor) -> Tensor:
    """The slots [batch, length − 1] left when each row of [batch, length] loses a random word. END stays."""
    dropped = (torch.rand(len(tokens), 1, device=tokens.device) * (lengths_of(tokens)[:, None] - 1)).long()
    slots = torch.arange(tokens.shape[1] - 1, device=tokens.device)
    return slots + (slots >= dropped)


def contrastive_loss(
    network: StyleTransformer,
    source: Encoded,
    style: int,
    inputs: Tensor,
    predicted: Tensor,
    positive: Likelihoods,
    settings: ContrastSettings,
) -> Tensor:
    """Eq. 6, where ỹ* is what the model writes when one slot of the positive's `inputs` [batch, length] is dropped."""
    if inputs.shape[1] < 3:
        return positive.sum.new_zeros(())
    slots, lengths = slots_less_one(inputs), lengths_of(inputs) - 1
    logits = network.logits(network.decode_slots(source, style, inputs.gather(1, slots)), style)
    negative = slot_likelihoods(logits, parallel_tokens(logits, source, lengths), predicted.gather(1, slots))
    # There is no negative where the only word went, or the only mask.
    counted = (lengths > 1) & (negative.slots > 0)
    return (hinge_loss(positive, negative, settings) * counted).sum() / counted.sum().clamp(min=1)
