"""Pairing each sentence with the nearest one of another style, by their Sentence-BERT vectors.

The vectors are stored apart from the search, so that a new β is cheap.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from math import isqrt
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from joblib.externals.loky import ProcessPoolExecutor
from numpy.typing import NDArray
from tqdm import tqdm

from restyle.core.errors import RestyleError
from restyle.core.storage import read_stored_lines, whole_folder, write_lines
from restyle.data.corpus import Corpus
from restyle.methods.latent.settings import EmbeddingSettings, PairSettings
from restyle.methods.run import NOT_RESUMABLE, ResumableWork
from restyle.nn.hub import opening

if TYPE_CHECKING:  # FAISS's process reads this file, and must not load torch.
    import torch

Vectors = NDArray[np.floating[Any]]
Encoder = Callable[[list[str]], Vectors]
"""It turns texts into vectors [texts, size] of length 1."""
_BATCH = 4096


class Embedded(NamedTuple):
    """One style's sentences. The vectors stay on disk until they are read."""

    lines: list[str]
    vectors: Vectors


def load_encoder(settings: EmbeddingSettings, device: "torch.device") -> Encoder:
    """Load the sentence-transformers model, and download it if need be."""
    from sentence_transformers import SentenceTransformer  # Takes seconds, and only retrieval needs it.

    with opening(settings, "latent.retrieval.embedding") as folder:
        model = SentenceTransformer(str(folder), device=str(device))
    return lambda texts: np.asarray(
        model.encode(texts, batch_size=64, normalize_embeddings=True, show_progress_bar=False)
    )


def embed_corpus(
    corpus: Corpus, settings: EmbeddingSettings, encoder: Encoder, path: Path, saved: ResumableWork = NOT_RESUMABLE
) -> None:
    """Write each style's distinct training lines, or a sample of them, and their vectors in half precision."""

    def encode(lines: list[str]) -> bytes:
        return encoder(list(map(corpus.info.tokenizer.detokenize, lines))).astype("<f2").tobytes()

    rng = random.Random(settings.seed)
    with whole_folder(path) as draft:
        for style in corpus.info.styles:
            lines = list(dict.fromkeys(corpus.train[style]))
            lines = rng.sample(lines, min(settings.sentences or len(lines), len(lines)))
            write_lines(draft / f"{style}.txt", lines)
            # Through a stream, since a full disk kills a process that writes to a memory map.
            with (draft / f"{style}.npy").open("wb") as stream:
                for first in tqdm(range(0, len(lines), _BATCH), desc=f"embedding {style}", mininterval=30):
                    batch = lines[first : first + _BATCH]
                    vectors = np.frombuffer(saved.data(batch, partial(encode, batch)), "<f2").reshape(len(batch), -1)
                    if not first:
                        header = {"descr": "<f2", "fortran_order": False, "shape": (len(lines), vectors.shape[1])}
                        np.lib.format.write_array_header_1_0(stream, header)
                    stream.write(vectors.tobytes())


def open_embeddings(path: Path, styles: list[str]) -> list[Embedded]:
    """Open what `embed_corpus` wrote, for each style in order."""
    return [
        Embedded(read_stored_lines(path / f"{style}.txt"), np.load(path / f"{style}.npy", mmap_mode="r"))
        for style in styles
    ]


_SEARCH_BATCH = 4096
_TRAINING_POINTS = 40
"""Each cell of an approximate index is trained on this many. FAISS asks for at least 39."""
_TIE = 1e-5


class Retrieved(NamedTuple):
    pairs: list[tuple[str, str]]
    """A line, and its partner."""
    report: dict[str, Any]


def _batches(vectors: Vectors) -> Iterator[NDArray[np.float32]]:
    return (
        vectors[first : first + _SEARCH_BATCH].astype(np.float32) for first in range(0, len(vectors), _SEARCH_BATCH)
    )


def _spread(rows: int, count: int) -> NDArray[np.int64]:
    return np.linspace(0, rows - 1, min(count, rows), dtype=np.int64)


def build_index(vectors: Vectors, settings: PairSettings) -> Any:
    """Build a FAISS index by inner product: exact for few vectors, and an inverted file for many."""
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
    """Find the pairs whose cosine is above β, and report the share kept, the cosines and the search's recall.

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
    """Find each query's best cosine by brute force, without FAISS."""
    queries = queries.astype(np.float32)
    return np.asarray(np.max([(queries @ batch.T).max(1) for batch in _batches(vectors)], axis=0))


def save_retrieved(pairs: Sequence[tuple[str, str]], path: Path) -> None:
    """Write one pair a line, with a tab between."""
    write_lines(path, map("\t".join, pairs))


def load_retrieved(path: Path) -> list[tuple[str, str]]:
    return [line.partition("\t")[::2] for line in read_stored_lines(path)]
