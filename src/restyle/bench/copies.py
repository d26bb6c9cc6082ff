"""What the tagger's hand-written graph gains over its network, in torch and traced. It is the only such copy.

Only the network is timed, on random sentences of one length.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
import torch
from torch import Tensor

from restyle.bench.timing import summary
from restyle.core.vocabulary import SPECIALS
from restyle.methods.edit.settings import TaggerSettings
from restyle.methods.edit.tagger import Tagger, export
from restyle.nn.onnx_session import open_graph
from restyle.nn.tracing import trace

_BATCHES, _LENGTH, _MIN_CALLS = (1, 24), 11, 5
_TAGGER, _WORDS, _TAGS = TaggerSettings(embedding_size=64, width=64, hidden=64, heads=2, layers=1), 8740, 500
"""The sizes of the bundled model `fast`. A model folder does not record them, and its weights do not affect speed."""
_ASKED = 0.2
"""The share of words at which the tagger is asked for edits."""


def time_copies(seconds: float) -> Iterator[dict[str, Any]]:
    """Time the edit model's hand-written graph against its original, with a row for each batch size."""
    torch.manual_seed(0)
    tagger = Tagger(_TAGGER, _WORDS, 2, _TAGS).eval().requires_grad_(False)
    with TemporaryDirectory() as folder:
        export(tagger, by_hand := Path(folder, "by-hand.onnx"))
        for batch in _BATCHES:
            inputs = {
                "tokens": torch.randint(len(SPECIALS), _WORDS, (batch, _LENGTH)),
                "styles": torch.zeros(batch).long(),
            }
            trace(tagger, inputs, traced := Path(folder, "traced.onnx"))
            engines: dict[str, Callable[[], object]] = {
                "by hand": _graph(by_hand, inputs | {"floor": tagger(*inputs.values())[1].quantile(1 - _ASKED)}),
                "in torch": torch.inference_mode()(partial(tagger, *inputs.values())),
                "exported": _graph(traced, inputs),
            }
            yield {"network": "edit", "batch": batch, "ms": _milliseconds(engines, seconds / len(_BATCHES))}


def _graph(path: Path, inputs: dict[str, Tensor]) -> Callable[[], object]:
    return partial(open_graph(path).run, None, {name: np.asarray(tensor) for name, tensor in inputs.items()})


def _milliseconds(engines: Mapping[str, Callable[[], object]], seconds: float) -> dict[str, dict[str, float]]:
    """Time each engine. They take turns, so that a busy moment slows them all alike."""
    times, end = {name: list[float]() for name in engines}, perf_counter() + seconds
    while min(map(len, times.values())) < _MIN_CALLS or perf_counter() < end:
        for name, run in engines.items():
            run()  # So that each is timed with its own weights in the processor's cache.
            start = perf_counter()
            run()
            times[name].append(1000 * (perf_counter() - start))
    return {name: summary(values) for name, values in times.items()}
