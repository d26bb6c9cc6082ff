"""Opening and running a network on CTranslate2."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from typing import Any

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from restyle.core.errors import RestyleError
from restyle.core.processes import asked_threads
from restyle.core.terminal import tell

_LONGEST_OUTPUT = 256
_CUBLAS = "cublas64_12.dll" if os.name == "nt" else "libcublas.so.12"


def _has_cublas() -> bool:
    """Return whether cuBLAS 12 loads. CTranslate2 tries only at its first product, and torch may bring only 13."""
    try:
        ctypes.CDLL(_CUBLAS)
    except OSError:
        return False
    return True


def placement(device: str) -> dict[str, Any]:
    """Return the library's options for a device as torch names it, and for the threads of `OMP_NUM_THREADS`."""
    kind, _, index = device.partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal():
        raise RestyleError(f"This model runs on cpu, cuda or cuda:N, and not on '{device}'.")
    if kind == "cuda" and int(index or 0) >= ctranslate2.get_cuda_device_count():
        tell(f"warning: CTranslate2 finds no device {device}, so this model runs on the CPU.")
        kind, index = "cpu", ""
    if kind == "cuda" and not _has_cublas():
        tell(f"warning: CTranslate2 needs {_CUBLAS} of CUDA 12, which cannot be loaded, so this model runs on the CPU.")
        kind, index = "cpu", ""
    return {"device": kind, "device_index": int(index or 0), "intra_threads": asked_threads() or 0}


def _batches(inputs: Sequence[list[str]], tokens: int) -> Iterator[list[int]]:
    """Yield the rows of each batch of about that many tokens, from the shortest to the longest."""
    order = sorted(range(len(inputs)), key=lambda row: len(inputs[row]))
    while order:
        size = max(1, tokens // (len(inputs[order[0]]) + 4))
        yield order[:size]
        order = order[size:]


def first_word_odds(translator: Any, inputs: Sequence[list[str]], words: list[int], tokens: int) -> NDArray[np.float32]:
    """Return the probability of each of these words coming first, given that one does, as [inputs, words]."""
    logits = np.zeros((len(inputs), len(words)), np.float32)
    for rows in _batches(inputs, tokens):
        results = translator.translate_batch(
            [inputs[row] for row in rows], beam_size=1, max_decoding_length=1, return_logits_vocab=True
        )
        for row, result in zip(rows, results, strict=True):
            step = result.logits[0][0].to_device(ctranslate2.Device.cpu).to(ctranslate2.DataType.float32)
            logits[row] = np.asarray(step).ravel()[words]
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def beam_search(
    translator: Any, inputs: Sequence[list[str]], first: str, beam: int, tokens: int
) -> list[list[tuple[list[str], float]]]:
    """Find each input's likeliest finished outputs after the token `first`, with their log-probabilities."""
    found: list[list[tuple[list[str], float]]] = [[] for _ in inputs]
    for rows in _batches(inputs, tokens):
        limit = min(_LONGEST_OUTPUT, 3 * len(inputs[rows[-1]]) // 2 + 10)
        results = translator.translate_batch(
            [inputs[row] for row in rows],
            [[first]] * len(rows),
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=0,
            max_decoding_length=limit,
            return_scores=True,
        )
        for row, result in zip(rows, results, strict=True):
            outputs = zip(result.hypotheses, result.scores, strict=True)
            found[row] = [(output[1:], score) for output, score in outputs if 1 < len(output) < limit]
    return found
