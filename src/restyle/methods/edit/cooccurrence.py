"""What the company of a word says about it."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

Sentences = Sequence[Sequence[str]]
_FUNCTION_WORDS = 100
"""So many of the commonest words are taken to say nothing about a subject."""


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
    after = _followers(sentences, words, [1])
    counts = sparse.hstack([after, after.T]).tocoo()
    rows, columns = np.asarray(counts.sum(1)).ravel(), np.asarray(counts.sum(0)).ravel() ** 0.75
    information = np.log(counts.data * columns.sum() / (rows[counts.row] * columns[counts.col]))
    # Weighted by count, so that a word's everyday neighbours outweigh its chance ones.
    counts.data = information.clip(min=0) * np.log1p(counts.data)
    left, strengths, _ = randomized_svd(counts.tocsr(), min(size, len(words)), random_state=0)
    vectors = left * strengths**0.5
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9), dtype=np.float32)


def topicality(sentences: Sentences, words: Sequence[str], subjects: int = 8) -> NDArray[np.float32]:
    """How far each word's sentences are about one subject: near 0 for `awful`, and large for `pan`.

    It is the word's distance from the centre in a correspondence analysis of the words that share its sentences at
    a distance. `words` are in order of frequency.
    """
    bags, near = count_matrix(sentences, words), _followers(sentences, words, [1, 2])
    shared = (bags.T @ bags - near - near.T).tolil()
    shared.setdiag(0)
    shared = shared.tocsr()[:, _FUNCTION_WORDS:]
    if not shared.sum():
        return np.zeros(len(words), dtype=np.float32)
    rows, columns = np.asarray(shared.sum(1)).ravel() + 20, np.asarray(shared.sum(0)).ravel() + 20
    table = sparse.diags(rows**-0.5) @ shared @ sparse.diags(columns**-0.5)
    left, strengths, _ = randomized_svd(table, min(subjects + 1, *table.shape), n_iter=12, random_state=0)
    # The first axis is only frequency.
    places = (left * strengths)[:, 1:] * (rows.sum() / rows[:, None]) ** 0.5
    return np.asarray(np.linalg.norm(places, axis=1), dtype=np.float32)


def _followers(sentences: Sentences, words: Sequence[str], distances: Sequence[int]) -> sparse.csr_matrix:
    """[words, words]: how often the second comes one of `distances` after the first, within a sentence."""
    columns, gap = {word: column for column, word in enumerate(words)}, [-1] * max(distances)
    text = np.fromiter(chain(*([*(columns.get(word, -1) for word in row), *gap] for row in sentences)), np.int32)
    first, second = np.tile(text, len(distances)), np.concatenate([np.roll(text, -distance) for distance in distances])
    both = (first >= 0) & (second >= 0)
    return sparse.csr_matrix((np.ones(both.sum()), (first[both], second[both])), shape=(len(words), len(words)))
