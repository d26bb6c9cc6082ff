"""A saved edit model. It runs on ONNX Runtime, and needs no torch."""

import os
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from restyle.methods.edit.check import Check
from restyle.methods.edit.choice import Prediction
from restyle.methods.edit.editor import EditDescription, Editor
from restyle.methods.edit.seams import Seams
from restyle.store.model_folder import open_model_folder, reading

KIND = "edit"
NETWORK_FILE = "tagger.onnx"


def load_editor(path: Path, threads: int | None = None) -> Editor:
    """Open the model folder of an `edit` variant. `threads` defaults to OMP_NUM_THREADS, or else 1."""
    description, vocabulary = open_model_folder(path, KIND, EditDescription)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = _environment_threads() if threads is None else threads
    # Most of the time goes between runs, and idle threads would spin through all of it.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 3  # Errors only: it would warn that the optional input is no constant.
    with reading(path, Exception, file="seams.npz"):
        seams = Seams.load(path)
    with reading(path, Exception, file="skips.npz"):
        skips = Seams.load(path, reach=2) if description.choice.fit else None
    with reading(path, ValueError, file="check.json"):
        check = Check.load(path) if description.checked else None
    with reading(path, ValueError, file="vocabulary.txt"):
        if len(vocabulary) != len(seams.counts):
            raise ValueError("it has more or fewer words than the network")
    with reading(path, Exception, file=NETWORK_FILE):  # ONNX Runtime's errors have no base class of their own.
        session = onnxruntime.InferenceSession((path / NETWORK_FILE).read_bytes(), options, ["CPUExecutionProvider"])

    def predict(tokens: NDArray[np.int64], styles: NDArray[np.int64], floor: float | None = None) -> Prediction:
        inputs: dict[str, NDArray[np.generic]] = {"tokens": tokens, "styles": styles}
        if floor is not None:
            inputs["floor"] = np.array(floor, np.float32)
        return Prediction(*session.run(Prediction._fields, inputs))

    takes_floor = any(value.name == "floor" for value in session.get_overridable_initializers())
    with reading(path, ValueError, file="model.json"):
        if check and len(check.lexicon.bias) != len(description.corpus.styles):
            raise ValueError("it has more or fewer styles than check.json")
        return Editor(description, vocabulary, seams, predict, check, skips, takes_floor=takes_floor)


def _environment_threads() -> int:
    """ONNX Runtime does not read the variable itself. OpenMP allows a list, whose first number is the outermost."""
    first = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(1, int(first)) if first.isdecimal() else 1
