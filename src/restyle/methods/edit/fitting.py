"""What the search learns from labelled text, with no word lists.

That is a logistic style classifier that knows about negation, vectors of words that can replace each other, and the
phrases that each style puts between two words.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd

from restyle.methods.edit.evidence import REACH, REVERSED, Lexicon, governors, pair_features
from restyle.text.units import is_contracted_negation

Sentences = Sequence[Sequence[str]]
_NEIGHBOURS, _COMMON = 20, 2500
"""A word is judged by its nearest neighbours among the commonest words, whose counts can be trusted."""


def count_matrix(rows: Sentences, names: Sequence[str]) -> sparse.csr_matrix:
    """Count how often each row holds each name, as [rows, names]."""
    columns = {name: column for column, name in enumerate(names)}
    found = [[columns[name] for name in row if name in columns] for row in rows]
    indices = np.fromiter(chain(*found), dtype=np.int32)
    starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
    matrix = sparse.csr_matrix((np.ones(len(indices)), indices, starts), shape=(len(rows), len(names)))
    matrix.sum_duplicates()
    return matrix


def substitution_vectors(sentences: Sentences, words: Sequence[str], size: int = 100) -> NDArray[np.float32]:
    """Make unit vectors from each word's immediate neighbours, so words that can replace each other are close."""
    after = _followers(sentences, words)
    counts = sparse.hstack([after, after.T]).tocoo()
    rows, columns = np.asarray(counts.sum(1)).ravel(), np.asarray(counts.sum(0)).ravel() ** 0.75
    information = np.log(counts.data * columns.sum() / (rows[counts.row] * columns[counts.col]))
    # Weighted by count, so that a word's everyday neighbours outweigh its chance ones.
    counts.data = information.clip(min=0) * np.log1p(counts.data)
    left, strengths, _ = randomized_svd(counts.tocsr(), min(size, len(words)), random_state=0)
    vectors = left * strengths**0.5
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9), dtype=np.float32)


def negatability(
    sentences: Sentences, words: Sequence[str], vectors: NDArray[np.float32], reversers: Collection[str]
) -> NDArray[np.float32]:
    """Return how often words like each of `words` follow a reverser, where 1 is as often as any word.

    A judgement can be negated and a subject cannot: text has `not good`, and hardly ever `not pan`.
    """
    followers = _followers(sentences, words)
    seen = np.asarray(followers.sum(0)).ravel()
    negated = np.asarray(followers[[word in reversers for word in words]].sum(0)).ravel()
    if not negated.any():
        return np.ones(len(words), dtype=np.float32)
    roots = np.sqrt(negated / (seen + 10) / (negated.sum() / seen.sum()))
    nearest = np.argsort(-(vectors @ vectors[:_COMMON].T), axis=1)[:, :_NEIGHBOURS]
    return np.asarray(roots[nearest].mean(1) ** 2, dtype=np.float32)


def _followers(sentences: Sentences, words: Sequence[str]) -> sparse.csr_matrix:
    """Count how often one word comes straight after another, as [first words, second words]."""
    columns = {word: column for column, word in enumerate(words)}
    text = np.fromiter(chain(*([*(columns.get(word, -1) for word in row), -1] for row in sentences)), np.int32)
    first, second = text[:-1], text[1:]
    both = (first >= 0) & (second >= 0)
    return sparse.csr_matrix((np.ones(both.sum()), (first[both], second[both])), shape=(len(words), len(words)))


Fillers = dict[str, list[str]]
"""Each context's phrases, commonest first. A context is "LEFT RIGHT", with ^ and $ at the ends and * for any word."""

_KEPT = 12


def collect_fillers(sentences: Sentences, usable: Callable[[str], bool], pointed: Callable[[str], bool]) -> Fillers:
    """Collect phrases of one or two `usable` words, of which one at least is `pointed` toward the style."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        words = ["^", *sentence, "$"]
        marks = [False, *map(pointed, sentence), False]
        for start in range(1, len(words) - 1):
            for end in range(start + 1, min(start + 3, len(words))):
                if (marks[start] or marks[end - 1]) and usable(words[start]) and usable(words[end - 1]):
                    phrase, left, right = " ".join(words[start:end]), words[start - 1], words[end]
                    for context in (f"{left} {right}", f"{left} *", f"* {right}"):
                        seen[context][phrase] += 1
    kept = {
        context: [phrase for phrase, count in phrases.most_common(_KEPT // 2 if "*" in context else _KEPT) if count > 1]
        for context, phrases in seen.items()
    }
    return {context: phrases for context, phrases in kept.items() if phrases}


def fillers_between(fillers: Fillers, left: str, right: str) -> list[str]:
    """Return the phrases seen in just this context and, where they are few, those seen beside either word."""
    exact = fillers.get(f"{left} {right}", [])
    if len(exact) >= _KEPT // 2:
        return exact
    return [*exact, *fillers.get(f"{left} *", ()), *fillers.get(f"* {right}", ())]


_POLAR_WORDS = 300
_ENOUGH = 20
"""How often a word must precede the polar words of every style, to be judged a reverser or not."""


def learn_lexicon(styles: Sequence[Sentences], regularisation: float) -> Lexicon:
    """Learn the words' weights for style. `styles` holds the sentences of each style."""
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
    """Fit the features' weights [features, styles] and the bias. Two styles' difference is their log odds."""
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
    """Find words such as "not", after which a polar word no longer makes its own style likelier."""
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
    """Return the log odds ratio of a polar word's style (rows) and its sentence's (columns), and its error."""
    same = table.diagonal()
    cells = (
        np.stack([same, table.sum(1) - same, table.sum(0) - same, table.sum() - table.sum(1) - table.sum(0) + same])
        + 0.5
    )
    return float((np.log(cells).T @ [1, -1, -1, 1]).mean()), float(np.sqrt((1 / cells).sum(0)).mean())
