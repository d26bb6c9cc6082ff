"""Unsupervised text style transfer.

>>> import restyle
>>> outputs = restyle.load().transfer(["The waiter was rude."], to="positive")
>>> scores = restyle.score(outputs, ["The waiter was rude."], to="positive")
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from restyle.core.errors import RestyleError

if TYPE_CHECKING:
    from restyle.api.large_model import load_llm
    from restyle.api.model import load
    from restyle.metrics.scoring import compare, score

# Each library reads its switch once, as it is imported, and any of them may come in by way of another.
for _switch in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "DVC_NO_ANALYTICS"):
    os.environ.setdefault(_switch, "1")

__all__ = ["RestyleError", "compare", "load", "load_llm", "score"]
_MODULES = {
    "load": "api.model",
    "load_llm": "api.large_model",
    "score": "metrics.scoring",
    "compare": "metrics.scoring",
}


def __getattr__(name: str) -> Any:
    """Import a function when it is first used, so that --help and the stages do not wait for it."""
    if name not in _MODULES:
        raise AttributeError(f"module 'restyle' has no attribute '{name}'")
    return getattr(import_module(f"restyle.{_MODULES[name]}"), name)
