"""A saved edit model. It runs on ONNX Runtime, and needs no torch."""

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


def load_editor(path: Path, threads: int = 1) -> Editor:
    """Open the model folder of an `edit` variant."""
    description, vocabulary = open_model_folder(path, KIND, EditDescription)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    with reading(path, Exception):  # ONNX Runtime's errors have no base class of their own.
        seams, check = Seams.load(path), Check.load(path) if description.checked else None
        skips = Seams.load(path, reach=2) if description.choice.fit else None
        if len(vocabulary) != len(seams.counts):
            raise ValueError("vocabulary.txt does not match the network")
        session = onnxruntime.InferenceSession((path / NETWORK_FILE).read_bytes(), options, ["CPUExecutionProvider"])

    def predict(tokens: NDArray[np.int64], styles: NDArray[np.int64]) -> Prediction:
        return Prediction(*session.run(None, {"tokens": tokens, "styles": styles}))

    return Editor(description, vocabulary, seams, predict, check, skips)
