"""Training steps as CUDA graphs. The networks are so small that a GPU otherwise waits for Python most of the time."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from restyle.core.vocabulary import PAD

Inputs = tuple[Hashable, ...]
"""Tokens [batch, length], and the plain values that decide which operations run."""
LossFunction = Callable[..., dict[str, Tensor]]

_WIDTH_STEP = 4
_MOST_GRAPHS = 1024


def widen(inputs: Inputs) -> Inputs:
    """Pad the tokens to one of few widths, so that few graphs serve every batch."""
    return tuple(
        functional.pad(value, (0, -value.shape[1] % _WIDTH_STEP), value=PAD) if isinstance(value, Tensor) else value
        for value in inputs
    )


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: Inputs
    outputs: dict[str, Tensor]


class Replay:
    """A caller of `step` that uses a recording once it has seen the same shapes and plain values before.

    `step` must not read from the device, and whatever it keeps, such as gradients, must stay in place.
    """

    def __init__(self, step: LossFunction) -> None:
        self._step = step
        self._seen = Counter[Inputs]()
        self._recordings: dict[Inputs, _Recording] = {}
        self._stream, self._memory = torch.cuda.Stream(), torch.cuda.graph_pool_handle()

    def __call__(self, *inputs: Hashable) -> dict[str, Tensor]:
        inputs = widen(inputs)
        key = tuple(value.shape if isinstance(value, Tensor) else value for value in inputs)
        self._seen[key] += 1
        if key not in self._recordings:
            if self._seen[key] == 1 or len(self._recordings) == _MOST_GRAPHS:
                return self._rehearse(inputs)
            self._recordings[key] = self._record(inputs)
        recording = self._recordings[key]
        for slot, value in zip(recording.inputs, inputs, strict=True):
            if isinstance(slot, Tensor) and isinstance(value, Tensor):
                slot.copy_(value)
        recording.graph.replay()
        # The graphs share their memory, so the next one may write over these.
        return {name: value.clone() for name, value in recording.outputs.items()}

    def _rehearse(self, inputs: Inputs) -> dict[str, Tensor]:
        """Run the step unrecorded. Libraries set up at their first call on a stream, which recording forbids."""
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            outputs = self._step(*inputs)
        torch.cuda.current_stream().wait_stream(self._stream)
        return outputs

    def _record(self, inputs: Inputs) -> _Recording:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._memory, self._stream):
            outputs = self._step(*inputs)
        return _Recording(graph, inputs, outputs)
