"""Fitting each head to its examples. It needs the `pipeline` extra."""

import csv
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from restyle.metrics.quality.encoding import EncodedText, plain
from restyle.metrics.quality.heads import Heads, fit_ridge
from restyle.metrics.quality.network import Floats

Read = Callable[[Sequence[str]], list[EncodedText]]
_EPOCHS, _BATCH = 4, 64


def fit_heads(read: Read, faults: Mapping[str, list[str]], opinions: Mapping[str, list[int]]) -> Heads:
    return Heads(fit_fault(read, faults), *fit_opinion(read, opinions), fit_formality(read))


def fit_fault(read: Read, examples: Mapping[str, list[str]]) -> Floats:
    """Fit the head for faults. A sentence's odds sum its tokens', and a broken one must show them near the change."""
    spots, broken = [], []
    for text, copies in examples.items():
        whole, *others = read([text, *copies])
        spots += [whole.tokens, *(other.tokens[_change(whole.ids, other.ids)] for other in others)]
        broken += [0.02, *[0.98] * len(others)]  # Some real sentences are broken, and some changes are harmless.
    states, wanted = [torch.from_numpy(spot) for spot in spots], torch.tensor(broken)
    deviation, mean = torch.std_mean(torch.cat(states), dim=0)
    weights, bias = torch.zeros(len(mean), requires_grad=True), torch.tensor(-3.0, requires_grad=True)
    generator = torch.Generator().manual_seed(0)
    batches = [
        batch for _ in range(_EPOCHS) for batch in torch.randperm(len(states), generator=generator).split(_BATCH)
    ]
    optimizer = torch.optim.Adam([weights, bias], 1e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for batch in batches:
        logits = torch.stack([((states[row] - mean) / deviation @ weights + bias).logsumexp(0) for row in batch])
        optimizer.zero_grad()
        functional.binary_cross_entropy_with_logits(logits, wanted[batch]).backward()
        optimizer.step()
        schedule.step()
    scaled = weights / deviation
    return torch.cat([scaled, (bias - scaled @ mean)[None]]).detach().numpy()


def _change(whole: list[int], broken: list[int]) -> slice:
    """Return the tokens that differ, and one more on each side."""

    def shared(step: int) -> int:
        pairs = zip(whole[::step], broken[::step], strict=False)
        return next((count for count, (one, other) in enumerate(pairs) if one != other), 0)

    start, end = sorted((shared(1), len(broken) - shared(-1)))
    return slice(max(0, start - 1), end + 1)


def fit_opinion(read: Read, examples: Mapping[str, list[int]]) -> tuple[Floats, Floats]:
    states = np.concatenate([encoded.late for encoded in read(list(examples))])
    signs = np.concatenate(list(examples.values()))

    def fit(states: Floats, labels: np.ndarray) -> Floats:
        model = LogisticRegression(C=0.003, max_iter=300).fit(states, labels)
        return np.append(model.coef_, model.intercept_).astype(np.float32)

    return fit(states, signs != 0), fit(states[signs != 0], signs[signs != 0])


def fit_formality(read: Read) -> Floats:
    """Fit the head for formality to the model-written pairs in formality.tsv."""
    with Path(__file__).with_name("formality.tsv").open(encoding="utf-8", newline="") as stream:
        examples = [item for row in csv.DictReader(stream, delimiter="\t") for item in row.items()]
    registers = np.stack([encoded.register for encoded in read([plain(text) for _, text in examples])])
    return fit_ridge(registers, np.array([style == "formal" for style, _ in examples]))[0]
