"""Opening a small network in ONNX Runtime."""

from pathlib import Path
from typing import Any

import onnxruntime


def open_graph(path: Path, threads: int = 1) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3  # Only errors are shown.
    # Most of the time goes between runs, and idle threads would spin through all of it.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
