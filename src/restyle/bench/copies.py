"""What the networks that are written a second time gain over the first, in torch and exported.

Only the networks are timed, on random sentences of one length.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from restyle.bench.timing import summary
from restyle.methods.edit.settings import TaggerSettings
from restyle.methods.edit.tagger import Tagger, export
from restyle.methods.nar.exported import open_graph
from restyle.methods.nar.exporting import Decoding, trace
from restyle.methods.nar.lean import LeanNetwork
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.rewriting import rewrite_in_parallel
from restyle.text.vocabulary import END, SPECIALS

_BATCHES, _LENGTH, _LEAST_CALLS = (1, 24), 11, 5
_TAGGER, _WORDS, _TAGS = TaggerSettings(embedding_size=64, width=64, hidden=64, heads=2, layers=1), 8740, 500
"""The sizes of the bundled model `fast`. A model folder does not record them, and its weights do not affect speed."""
_ASKED = 0.2
"""The share of words at which the tagger is asked for edits."""
Engine = Callable[[], object]


def _sentences(batch: int, words: int) -> Tensor:
    return torch.cat([torch.randint(len(SPECIALS), words, (batch, _LENGTH - 1)), torch.full((batch, 1), END)], 1)


def _graph(path: Path, inputs: dict[str, Tensor]) -> Engine:
    return partial(open_graph(path).run, None, {name: np.asarray(tensor) for name, tensor in inputs.items()})


def _engines(by_hand: Engine, network: nn.Module, inputs: dict[str, Tensor], folder: Path) -> dict[str, Engine]:
    trace(network, inputs, path := folder / "export.onnx")
    in_torch = torch.inference_mode()(partial(network, *inputs.values()))
    return {"by hand": by_hand, "in torch": in_torch, "exported": _graph(path, inputs)}


def _cases(nar: NarModel, folder: Path) -> Iterator[tuple[str, int, dict[str, Engine]]]:
    tagger = Tagger(_TAGGER, _WORDS, 2, _TAGS).eval().requires_grad_(False)
    export(tagger, written := folder / "tagger.onnx")
    for batch in _BATCHES:
        tokens = _sentences(batch, len(nar.vocabulary))
        lean = partial(rewrite_in_parallel, LeanNetwork(nar.network), tokens, 0, nar.settings.decoding)
        yield "nar", batch, _engines(lean, Decoding(nar, 0), {"tokens": tokens}, folder)

        inputs = {"tokens": _sentences(batch, _WORDS), "styles": torch.zeros(batch, dtype=torch.long)}
        floor = tagger(*inputs.values())[1].quantile(1 - _ASKED)
        yield "edit", batch, _engines(_graph(written, inputs | {"floor": floor}), tagger, inputs, folder)


def _milliseconds(engines: dict[str, Engine], seconds: float) -> dict[str, dict[str, float]]:
    """The engines take turns."""
    times, end = {name: list[float]() for name in engines}, perf_counter() + seconds
    while min(map(len, times.values())) < _LEAST_CALLS or perf_counter() < end:
        for name, run in engines.items():
            run()  # So that each is timed with its own weights in the processor's cache.
            start = perf_counter()
            run()
            times[name].append(1000 * (perf_counter() - start))
    return {name: summary(values) for name, values in times.items()}


def time_copies(nar: Path, seconds: float) -> list[dict[str, Any]]:
    """A row for each network and batch size."""
    torch.manual_seed(0)
    with TemporaryDirectory() as folder:
        return [
            {"network": name, "batch": batch, "ms": _milliseconds(engines, seconds / 2 / len(_BATCHES))}
            for name, batch, engines in _cases(NarModel.load(nar), Path(folder))
        ]
