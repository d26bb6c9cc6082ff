"""Pairing each sentence with the nearest one of another style."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from math import isqrt
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib.externals.loky import ProcessPoolExecutor
from numpy.typing import NDArray

from restyle.core.errors import RestyleError
from restyle.methods.latent.embeddings import Embedded, Vectors
from restyle.methods.latent.settings import PairSettings
from restyle.store.atomic import read_stored_lines, write_lines

_BATCH = 4096
_TRAINING_POINTS = 40
"""For each cell of an approximate index. FAISS asks for at least 39."""
_TIE = 1e-5


class Retrieved(NamedTuple):
    pairs: list[tuple[str, str]]
    """A line, and its partner."""
    report: dict[str, Any]


def _batches(vectors: Vectors) -> Iterator[NDArray[np.float32]]:
    return (vectors[first : first + _BATCH].astype(np.float32) for first in range(0, len(vectors), _BATCH))


def _spread(rows: int, count: int) -> NDArray[np.int64]:
    return np.linspace(0, rows - 1, min(count, rows), dtype=np.int64)


def build_index(vectors: Vectors, settings: PairSettings) -> Any:
    """A FAISS index by inner product: exact for few vectors, and an inverted file for many."""
    import faiss  # Here, so that only the process that `find_pairs` starts ever loads it.

    index: Any
    if len(vectors) <= settings.exact_up_to:
        index = faiss.IndexFlatIP(vectors.shape[1])
    else:
        cells = max(1, min(4 * isqrt(len(vectors)), len(vectors) // _TRAINING_POINTS))
        index = faiss.index_factory(vectors.shape[1], f"IVF{cells},Flat", faiss.METRIC_INNER_PRODUCT)
        index.train(vectors[_spread(len(vectors), cells * _TRAINING_POINTS)].astype(np.float32))
        index.nprobe = settings.probes
    for batch in _batches(vectors):
        index.add(batch)
    return index


def find_pairs(styles: Sequence[Embedded], settings: PairSettings) -> Retrieved:
    """The pairs whose cosine is above β, and a report of the share kept, the cosines and the search's recall.

    The search has a process of its own. FAISS and torch each bring an OpenMP runtime, and on macOS the second aborts.
    """
    if not find_spec("faiss"):
        raise RestyleError("Retrieving pairs needs FAISS. Install it with `pip install faiss-cpu`.")
    with ProcessPoolExecutor(1) as process:  # Unlike Python's own, it does not import the caller's script again.
        return Retrieved(*process.submit(_search, styles, settings).result())


def _search(styles: Sequence[Embedded], settings: PairSettings) -> Retrieved:
    cosines = [np.full(len(style.lines), -np.inf, dtype=np.float32) for style in styles]
    partners = [[""] * len(style.lines) for style in styles]
    recalled: list[bool] = []
    for target in styles:
        index = build_index(target.vectors, settings)
        for source, best, chosen in zip(styles, cosines, partners, strict=True):
            if source is target:
                continue
            answers = [index.search(batch, 1) for batch in _batches(source.vectors)]
            found, rows = (np.concatenate(parts)[:, 0] for parts in zip(*answers, strict=True))
            for row in np.flatnonzero((found > best) & (rows >= 0)):
                best[row], chosen[row] = found[row], target.lines[rows[row]]
            sample = _spread(len(found), settings.recall_queries)
            recalled += (found[sample] >= _best_cosines(source.vectors[sample], target.vectors) - _TIE).tolist()

    pairs = [
        (style.lines[row], chosen[row])
        for style, best, chosen in zip(styles, cosines, partners, strict=True)
        for row in np.flatnonzero(best > settings.threshold)
    ]
    nearest = np.concatenate(cosines).clip(-1, 1)
    report = {
        "sentences": len(nearest),
        "pairs": len(pairs),
        "kept": round(100 * len(pairs) / len(nearest), 2),
        "cosine": {f"p{rank}": round(float(np.percentile(nearest, rank)), 3) for rank in (10, 25, 50, 75, 90)},
        "exact": all(len(style.lines) <= settings.exact_up_to for style in styles),
        "recall": round(100 * sum(recalled) / len(recalled), 2),
    }
    return Retrieved(pairs, report)


def _best_cosines(queries: Vectors, vectors: Vectors) -> Vectors:
    """By brute force, and without FAISS."""
    queries = queries.astype(np.float32)
    return np.asarray(np.max([(queries @ batch.T).max(1) for batch in _batches(vectors)], axis=0))


def save_pairs(pairs: Sequence[tuple[str, str]], path: Path) -> None:
    """One pair a line, with a tab between."""
    write_lines(path, map("\t".join, pairs))


def load_pairs(path: Path) -> list[tuple[str, str]]:
    return [line.partition("\t")[::2] for line in read_stored_lines(path)]
