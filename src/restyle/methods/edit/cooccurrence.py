"""What the company of a word says about it."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

Sentences = Sequence[Sequence[str]]
_NEIGHBOURS, _COMMON = 20, 2500
"""A word is judged by its nearest neighbours among the commonest words, whose counts can be trusted."""


def count_matrix(rows: Sentences, names: Sequence[str]) -> sparse.csr_matrix:
    """[rows, names]: how often each row holds each name."""
    columns = {name: column for column, name in enumerate(names)}
    found = [[columns[name] for name in row if name in columns] for row in rows]
    indices = np.fromiter(chain(*found), dtype=np.int32)
    starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
    matrix = sparse.csr_matrix((np.ones(len(indices)), indices, starts), shape=(len(rows), len(names)))
    matrix.sum_duplicates()
    return matrix


def substitution_vectors(sentences: Sentences, words: Sequence[str], size: int = 100) -> NDArray[np.float32]:
    """Unit vectors from each word's immediate neighbours. Words that can take each other's place are close."""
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
    """How often words like each of `words` follow a reverser, where 1 is as often as any word.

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
    """[words, words]: how often the second comes straight after the first."""
    columns = {word: column for column, word in enumerate(words)}
    text = np.fromiter(chain(*([*(columns.get(word, -1) for word in row), -1] for row in sentences)), np.int32)
    first, second = text[:-1], text[1:]
    both = (first >= 0) & (second >= 0)
    return sparse.csr_matrix((np.ones(both.sum()), (first[both], second[both])), shape=(len(words), len(words)))
