"""Unsupervised text style transfer.

>>> import restyle
>>> outputs = restyle.load().transfer(["The waiter was rude."], to="positive")
"""

from typing import TYPE_CHECKING, Any

from restyle import moved as moved
from restyle.core.errors import RestyleError

if TYPE_CHECKING:
    from restyle.api.model import load

__all__ = ["RestyleError", "load"]


def __getattr__(name: str) -> Any:
    """Import `load` when it is first used, so that --help and the stages do not wait for it."""
    if name != "load":
        raise AttributeError(f"module 'restyle' has no attribute '{name}'")
    from restyle.api.model import load

    return load
