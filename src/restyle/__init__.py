"""Unsupervised text style transfer.

>>> import restyle
>>> outputs = restyle.load().transfer(["The waiter was rude."], to="positive")
>>> scores = restyle.score(outputs, ["The waiter was rude."], to="positive")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from restyle import moved as moved
from restyle.core.errors import RestyleError

if TYPE_CHECKING:
    from restyle.api.model import load
    from restyle.scoring.systems import compare, score

__all__ = ["RestyleError", "compare", "load", "score"]
_MODULES = {"load": "api.model", "score": "scoring.systems", "compare": "scoring.systems"}


def __getattr__(name: str) -> Any:
    """Import a function when it is first used, so that --help and the stages do not wait for it."""
    if name not in _MODULES:
        raise AttributeError(f"module 'restyle' has no attribute '{name}'")
    return getattr(import_module(f"restyle.{_MODULES[name]}"), name)
