"""Modified Kneser-Ney language models (Chen and Goodman 1998), estimated as KenLM's lmplz does and read by kenlm."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import kenlm
import numpy as np
from numpy.typing import NDArray

from restyle.core.storage import write_lines

RESERVED = ("<unk>", "<s>", "</s>")
_START, _END = 1, 2
_FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
_IMPOSSIBLE = -99.0
"""How ARPA files write the logarithm of zero."""

Indices = NDArray[np.int64]


@dataclass
class _Grams:
    """The distinct n-grams of one order. `context` and `suffix` are rows of the order below."""

    context: Indices
    """The n-gram without its last word."""
    suffix: Indices
    """The n-gram without its first word."""
    word: Indices
    count: Indices
    opens_sentence: NDArray[np.bool_]
    seen: Indices
    """How often it stands in the text. Below the top order, `count` is of the words that precede it."""


def discounts(counts: Indices) -> NDArray[np.float64]:
    """Return what to take from a count of 0, 1, 2 and 3 or more. Text too small to estimate that gets fixed values."""
    seen = np.bincount(np.minimum(counts, 5), minlength=6)
    if seen[1:4].all():
        ratio = seen[1] / (seen[1] + 2 * seen[2])
        estimate = np.array([0.0, *(k - (k + 1) * ratio * seen[k + 1] / seen[k] for k in (1, 2, 3))])
        if (estimate[1:] > 0).all():
            return estimate
    return np.array(_FALLBACK_DISCOUNTS)


def write_arpa(sentences: Iterable[Sequence[str]], order: int, path: Path, least: int = 1) -> None:
    """Estimate a model of `order` 2 or more from sentences of words, and write it in ARPA format.

    An n-gram that is seen fewer than `least` times is left out, so that the model backs off there.
    """
    indices = {symbol: index for index, symbol in enumerate(RESERVED)}
    tokens: list[int] = []
    for sentence in sentences:
        tokens += [_START, *(indices.setdefault(word, len(indices)) for word in sentence if word not in RESERVED), _END]
    orders = _count(np.array(tokens), len(indices), order)
    write_lines(path, _arpa_lines(orders, list(indices), least))


def _count(tokens: Indices, words: int, order: int) -> list[_Grams]:
    places = np.arange(len(tokens))
    depth = places - np.maximum.accumulate(np.where(tokens == _START, places, 0))
    none, every = np.zeros(words, dtype=np.int64), np.arange(words)
    uses = np.bincount(tokens, minlength=words)
    orders = [_Grams(none, none, every, uses, every == _START, np.where(every < len(RESERVED), len(tokens), uses))]
    ending_at = tokens  # For each place in the text, the row of the n-gram that ends there.
    for n in range(2, order + 1):
        ends = places[depth >= n - 1]
        keys = ending_at[ends - 1] * words + tokens[ends]
        _, first, rows, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        at = ends[first]
        grams = _Grams(ending_at[at - 1], ending_at[at], tokens[at], counts, depth[at] == n - 1, counts)
        # Below the top order an n-gram counts the words that precede it, unless nothing can.
        lower = orders[-1]
        lower.count = np.where(lower.opens_sentence, lower.count, np.bincount(grams.suffix, minlength=len(lower.word)))
        orders.append(grams)
        ending_at = np.zeros_like(tokens)
        ending_at[ends] = rows
    orders[0].count[_START] = 0  # It is never predicted.
    return orders


def _interpolate(orders: list[_Grams]) -> tuple[list[NDArray[np.float64]], list[NDArray[np.float64]]]:
    """Return each n-gram's probability, and for each order below the top, its back-off weight."""
    lower = np.array([1 / (len(orders[0].word) - 1)])  # Uniform over every symbol but <s>.
    probabilities, backoffs = [], []
    for grams in orders:
        taken = discounts(grams.count)[np.minimum(grams.count, 3)]
        totals = np.bincount(grams.context, grams.count, minlength=len(lower))
        spare = np.bincount(grams.context, taken, minlength=len(lower))
        backoff = np.divide(spare, totals, out=np.ones(len(lower)), where=totals > 0)
        lower = (grams.count - taken) / totals[grams.context] + backoff[grams.context] * lower[grams.suffix]
        probabilities.append(lower)
        backoffs.append(backoff)
    return probabilities, backoffs[1:]


def _arpa_lines(orders: list[_Grams], words: list[str], least: int) -> Iterator[str]:
    probabilities, backoffs = _interpolate(orders)
    yield "\\data\\"
    yield from (f"ngram {n}={(grams.seen >= least).sum()}" for n, grams in enumerate(orders, 1))
    texts = words
    for n, grams in enumerate(orders, 1):
        logs = np.log10(probabilities[n - 1]).tolist()
        if n == 1:
            logs[_START] = _IMPOSSIBLE
        else:
            pairs = zip(grams.context.tolist(), grams.word.tolist(), strict=True)
            texts = [f"{texts[context]} {words[word]}" for context, word in pairs]
        yield f"\n\\{n}-grams:"
        kept = (grams.seen >= least).tolist()
        if n < len(orders):
            rows = compress(zip(logs, texts, np.log10(backoffs[n - 1]).tolist(), strict=True), kept)
            yield from (f"{log:.7f}\t{text}\t{backoff:.7f}" for log, text, backoff in rows)
        else:
            yield from (f"{log:.7f}\t{text}" for log, text in compress(zip(logs, texts, strict=True), kept))
    yield "\n\\end\\"


def load_arpa(path: Path) -> kenlm.Model:
    """Load without kenlm's progress bar and advice."""
    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(path), config)
