"""The damage that self-reconstruction learns to undo. Shapes never depend on the data, so a GPU can replay it."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from restyle.core.vocabulary import END, MASK, PAD, SPECIALS, Vocabulary
from restyle.methods.nar.settings import NoiseSettings

_POOL_SIZE = 2**16
MOST_INSERTED = 2


def foreign_words(lines: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Tensor:
    """Build a pool [styles, size] that holds each word as often as it is commoner in the other styles."""
    counts = torch.zeros(len(lines), len(vocabulary), dtype=torch.float64)
    for row, style in zip(counts, lines, strict=True):
        words = Counter(" ".join(style).split())
        row[len(SPECIALS) :] = torch.tensor([words[word] for word in vocabulary.words])
    rates = counts / counts.sum(1, keepdim=True).clamp(min=1)
    others = (rates.sum(0) - rates) / (len(lines) - 1)
    excess = (others - rates).clamp(min=0)
    excess[:, MASK] = 1e-12  # All that is left where two styles use the same words at the same rates.
    cumulative = excess.cumsum(1)
    return torch.searchsorted(cumulative, cumulative[:, -1:] * (torch.arange(_POOL_SIZE) + 0.5) / _POOL_SIZE)


def add_noise(tokens: Tensor, settings: NoiseSettings, foreign: Tensor) -> Tensor:
    """Swap, blank, shuffle, drop and insert words in [batch, length]. Each row still ends in END and then padding.

    The new words come from the pool `foreign`. With insertion, the result is up to `MOST_INSERTED` wider.
    """
    device, words = tokens.device, (tokens != PAD) & (tokens != END)

    def draw() -> Tensor:
        return torch.rand(tokens.shape, device=device)

    strangers = foreign[torch.randint(len(foreign), tokens.shape, device=device)]
    noisy = strangers.where(words & (draw() < settings.swap), tokens)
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
