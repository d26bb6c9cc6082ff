"""The damage that self-reconstruction learns to undo. Shapes never depend on the data, so a GPU can replay it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from restyle.core.vocabulary import END, MASK, PAD, SPECIALS, Vocabulary
from restyle.methods.nar.settings import NoiseSettings

_POOL_SIZE = 2**16
MOST_INSERTED = 2
_SMOOTHING = 5e-6
"""It is added to a word's rates, so that a word which was seen only a few times is not typical of a style."""


class StyleWords(NamedTuple):
    """What the noise knows of the words, as seen from one style."""

    typical: Tensor
    """How typical of the style each word is [vocabulary]: 0 if it is as common in others, and near 1 if absent."""
    foreign: Tensor
    """A pool of words that are commoner in the other styles, in which a word's count is its chance to be drawn."""


def style_words(
    lines: Sequence[Sequence[str]], vocabulary: Vocabulary, focus: float, device: torch.device
) -> list[StyleWords]:
    """Compare the words of each style's lines with the other styles'.

    A foreign word is drawn as often as it is commoner there, times how typical of them it is to the power `focus`.
    """
    counts = torch.zeros(len(lines), len(vocabulary), dtype=torch.float64)
    for row, style in zip(counts, lines, strict=True):
        words = Counter(" ".join(style).split())
        row[len(SPECIALS) :] = torch.tensor([words[word] for word in vocabulary.words])
    rates = counts / counts.sum(1, keepdim=True).clamp(min=1)
    others = (rates.sum(0) - rates) / (len(lines) - 1)
    leaning = (rates - others) / (rates + others + _SMOOTHING)
    excess = (others - rates).clamp(min=0) * leaning.abs() ** focus
    excess[:, MASK] = 1e-12  # All that is left where two styles use the same words at the same rates.
    cumulative = excess.cumsum(1)
    pools = torch.searchsorted(cumulative, cumulative[:, -1:] * (torch.arange(_POOL_SIZE) + 0.5) / _POOL_SIZE)
    return list(map(StyleWords, leaning.clamp(min=0).square().float().to(device), pools.to(device)))


def add_noise(tokens: Tensor, settings: NoiseSettings, known: StyleWords) -> Tensor:
    """Swap, blank, shuffle, drop and insert words in [batch, length]. Each row still ends in END and then padding.

    With insertion, the result is up to `MOST_INSERTED` wider.
    """
    device, words, foreign = tokens.device, (tokens != PAD) & (tokens != END), known.foreign

    def draw() -> Tensor:
        return torch.rand(tokens.shape, device=device)

    strangers = foreign[torch.randint(len(foreign), tokens.shape, device=device)]
    noisy = strangers.where(words & (draw() < settings.swap + settings.marked * known.typical[tokens]), tokens)
    # MASK, not UNK: the model must learn to fill a blank, and to leave an unknown word alone.
    noisy = noisy.masked_fill(words & (draw() < settings.blank), MASK)
    order = torch.arange(tokens.shape[1], device=device) + (draw() * words + ~words) * settings.shuffle_window
    if settings.drop:
        noisy = noisy.masked_fill(words & (draw() < settings.drop), PAD)
    if settings.insert:
        most = min(MOST_INSERTED, tokens.shape[1])
        draws, before = draw().masked_fill(tokens == PAD, 1).topk(most, largest=False)
        new = foreign[torch.randint(len(foreign), draws.shape, device=device)]
        noisy = torch.cat([new.masked_fill(draws >= settings.insert, PAD), noisy], dim=1)
        order = torch.cat([order.gather(1, before), order], dim=1)
    return noisy.gather(1, order.masked_fill(noisy == PAD, torch.inf).argsort(dim=1, stable=True))
