"""Running a T5's graphs on one prompt, for any number of answers to it, and any number of tokens at once.

Prompts never share a pass. The last bit of a sum would depend on a prompt's place in it, and the rounding to 8 bits in
each layer magnifies that until a sentence's rewrite depends on its neighbours.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime

from restyle.core.processes import asked_threads
from restyle.methods.adapter.preparing import DECODER, ENCODER

_START = 0
"""T5's decoder reads this token before an answer's first."""

Prefix = tuple[int, ...]
"""The tokens with which an answer starts."""


class Prediction(NamedTuple):
    """What may follow a prefix."""

    choices: list[int]
    """The likeliest tokens, the best first."""
    scores: list[float]
    """Their log-probabilities."""
    word_scores: list[float]
    """The log-probabilities of the words that the decoder was asked about."""


class Graphs:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = asked_threads() or 0, 4
        options.enable_mem_pattern = False  # No two passes have the same shapes.
        options.add_session_config_entry("session.force_spinning_stop", "1")  # The graphs take turns at the cores.
        session = partial(onnxruntime.InferenceSession, sess_options=options, providers=["CPUExecutionProvider"])
        self.encoder, self.decoder = session(folder / ENCODER), session(folder / DECODER)


class Decoder:
    """It encodes its prompt once, and keeps the states of every prefix that it has read, so none is read twice."""

    def __init__(self, graphs: Graphs, prompt: Sequence[int], words: Sequence[int]) -> None:
        self.predictions = dict[Prefix, Prediction]()
        self._graph, self._places, self._length = graphs.decoder, dict[Prefix, int](), len(prompt)
        places = np.arange(len(prompt))
        inputs = {
            "tokens": np.array([prompt], np.int64),
            "distances": places - places[:, None],
            "hidden": np.zeros((len(prompt), len(prompt)), bool),
        }
        names = [output.name for output in graphs.encoder.get_outputs()]
        self._inputs = dict(zip(names, graphs.encoder.run(names, inputs), strict=True))
        self._layers = [name.removeprefix("prompt") for name in names]
        self._inputs |= {f"past{name}": self._inputs[f"prompt{name}"][:, :, :0] for name in self._layers}
        self._inputs["words"] = np.array(words, np.int64)

    def read(self, wanted: Iterable[Prefix]) -> None:
        """Add to `predictions` those of these prefixes and of all that lead to them, in one pass."""
        paths = {step: _path(step) for prefix in wanted for step in _path(prefix) if step not in self._places}
        if not paths:
            return
        self._places |= {prefix: place for place, prefix in enumerate(paths, len(self._places))}
        depths = np.array([len(prefix) for prefix in self._places])
        hidden = np.ones((len(paths), len(self._places)), bool)
        for row, path in enumerate(paths.values()):
            hidden[row, [self._places[prefix] for prefix in path]] = False
        self._inputs |= {
            "tokens": np.array([[(_START, *prefix)[-1] for prefix in paths]], np.int64),
            "distances": depths - depths[-len(paths) :, None],
            "hidden": hidden,
            "other_prompts": np.zeros((len(paths), self._length), bool),
        }
        names = [*Prediction._fields, *(f"present{name}" for name in self._layers)]
        choices, scores, word_scores, *present = self._graph.run(names, self._inputs)
        self._inputs |= {f"past{name}": states for name, states in zip(self._layers, present, strict=True)}
        found = map(Prediction, choices[0].tolist(), scores[0].tolist(), word_scores[0].tolist())
        self.predictions |= zip(paths, found, strict=True)


def _path(prefix: Prefix) -> list[Prefix]:
    """List the way from the empty prefix to this one."""
    return [prefix[:length] for length in range(len(prefix) + 1)]
