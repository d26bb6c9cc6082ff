"""A logistic style classifier that knows about negation. It is learnt from the labelled text, with no word lists."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from restyle.methods.edit.cooccurrence import Sentences, count_matrix
from restyle.methods.edit.evidence import REACH, REVERSED, Lexicon, governors, pair_features
from restyle.rewriting.units import is_contracted_negation

_POLAR_WORDS = 300
_ENOUGH = 20
"""How often a word must precede the polar words of every style, to be judged a reverser or not."""


def learn_lexicon(styles: Sequence[Sentences], regularisation: float) -> Lexicon:
    """`styles` holds the sentences of each style."""
    sentences = list(chain(*styles))
    labels = np.repeat(np.arange(len(styles)), [len(style) for style in styles])
    words, weights, _ = _fit(sentences, labels, 10 * regularisation)
    strongest = np.argsort(-np.ptp(weights, axis=1), kind="stable")[: min(_POLAR_WORDS, len(words) // 4)]
    leaning = {words[row]: int(weights[row].argmax()) for row in strongest if words[row][0].isalpha()}
    reversers = _find_reversers(sentences, labels, leaning) | set(filter(is_contracted_negation, words))

    def features(sentence: Sequence[str]) -> list[str]:
        places = zip(sentence, governors(sentence, reversers, leaning), strict=True)
        return [*(word if governor < 0 else REVERSED + word for word, governor in places), *pair_features(sentence)]

    names, weights, bias = _fit(list(map(features, sentences)), labels, regularisation)
    return Lexicon(
        polar=sorted(leaning),
        reversers=sorted(reversers),
        weights=dict(zip(names, weights.round(3).tolist(), strict=True)),
        bias=bias.round(3).tolist(),
    )


def _fit(
    rows: Sentences, labels: NDArray[np.int64], regularisation: float
) -> tuple[list[str], NDArray[np.float64], NDArray[np.float64]]:
    """The features, their weights [features, styles] and the bias. The difference of two styles' is their log odds."""
    names = sorted(name for name, count in Counter(chain(*rows)).items() if count >= 2)
    counts, styles = count_matrix(rows, names), int(labels.max()) + 1
    by_style = np.vstack([np.asarray(counts[labels == style].sum(0)) for style in range(styles)])
    totals = by_style.sum(1, keepdims=True)
    # Scaling by the ratio of its rates (Wang and Manning 2012) lets a rare but one-sided word earn its weight.
    scale = np.ptp(np.log(by_style / totals + 1 / totals.mean()), axis=0) / 2 + 0.25
    # Pairs are scaled down, so that a word keeps its own weight and a pair learns only what its words do not say.
    scale *= [0.35 if " " in name else 1.0 for name in names]
    counts = counts @ sparse.diags(scale)
    fits = [
        LogisticRegression(
            C=1 / regularisation,
            class_weight="balanced",
            solver="liblinear",
            dual=True,
            tol=0.1,
            max_iter=1000,
            random_state=0,
        ).fit(counts, labels == style)
        for style in (range(styles) if styles > 2 else [1])
    ]
    table = np.column_stack([[*fit.coef_[0] * scale, *fit.intercept_] for fit in fits]) / 2
    table = table if styles > 2 else np.hstack([-table, table])
    return names, table[:-1], table[-1]


def _find_reversers(sentences: Sentences, labels: NDArray[np.int64], leaning: dict[str, int]) -> set[str]:
    """After most words, a polar word still makes its own style likelier. After a reverser it does not."""
    tables: dict[str, NDArray[np.float64]] = {}
    styles = int(labels.max()) + 1
    for words, label in zip(sentences, labels.tolist(), strict=True):
        for place, word in enumerate(words):
            if word not in leaning:
                continue
            for earlier in reversed(words[max(0, place - REACH + 1) : place]):
                if not earlier[0].isalpha():
                    break
                tables.setdefault(earlier, np.zeros((styles, styles)))[leaning[word], label] += 1
                if earlier in leaning:
                    break

    usual, _ = _association(sum(tables.values(), np.zeros((styles, styles))))
    measured = {word: _association(table) for word, table in tables.items() if table.sum(1).min() >= _ENOUGH}
    return {word for word, (association, error) in measured.items() if association + 2 * error < usual / 4}


def _association(table: NDArray[np.float64]) -> tuple[float, float]:
    """The log odds ratio between the style of a polar word (rows) and of its sentence (columns), and its error."""
    same = table.diagonal()
    cells = (
        np.stack([same, table.sum(1) - same, table.sum(0) - same, table.sum() - table.sum(1) - table.sum(0) + same])
        + 0.5
    )
    return float((np.log(cells).T @ [1, -1, -1, 1]).mean()), float(np.sqrt((1 / cells).sum(0)).mean())
