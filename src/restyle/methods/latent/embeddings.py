"""Sentence-BERT vectors of the training text. They are stored apart from the search, so that a new β is cheap."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from restyle.core.errors import RestyleError
from restyle.methods.latent.settings import EmbeddingSettings
from restyle.steps.pieces import UNKEPT, Pieces
from restyle.store.atomic import read_stored_lines, whole_folder, write_lines
from restyle.store.corpus import Corpus

if TYPE_CHECKING:  # FAISS's process reads this file, and must not load torch.
    import torch

Vectors = NDArray[np.floating[Any]]
Encoder = Callable[[list[str]], Vectors]
"""From texts to vectors [texts, size] of length 1."""
_BATCH = 4096


class Embedded(NamedTuple):
    """One style's sentences. The vectors stay on disk until they are read."""

    lines: list[str]
    vectors: Vectors


def load_encoder(settings: EmbeddingSettings, device: "torch.device") -> Encoder:
    """The sentence-transformers model, downloaded if need be."""
    from sentence_transformers import SentenceTransformer  # Takes seconds, and only retrieval needs it.

    try:
        model = SentenceTransformer(settings.model, revision=settings.revision, device=str(device))
    except (OSError, ValueError) as error:
        raise RestyleError(
            f"Cannot load the sentence encoder {settings.model} ({type(error).__name__}). Check its name and the "
            "network, or give a local folder as latent.retrieval.embedding.model."
        ) from None
    return lambda texts: np.asarray(
        model.encode(texts, batch_size=64, normalize_embeddings=True, show_progress_bar=False)
    )


def embed_corpus(
    corpus: Corpus, settings: EmbeddingSettings, encoder: Encoder, path: Path, pieces: Pieces = UNKEPT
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
                    vectors = np.frombuffer(pieces.data(batch, partial(encode, batch)), "<f2").reshape(len(batch), -1)
                    if not first:
                        header = {"descr": "<f2", "fortran_order": False, "shape": (len(lines), vectors.shape[1])}
                        np.lib.format.write_array_header_1_0(stream, header)
                    stream.write(vectors.tobytes())


def open_embeddings(path: Path, styles: list[str]) -> list[Embedded]:
    """What `embed_corpus` wrote, for each style in order."""
    return [
        Embedded(read_stored_lines(path / f"{style}.txt"), np.load(path / f"{style}.npy", mmap_mode="r"))
        for style in styles
    ]
