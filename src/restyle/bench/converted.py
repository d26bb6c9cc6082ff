"""A model in another engine, with the handling of text and the worker processes that our own models have."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from restyle.api.model import Model
from restyle.bench.systems import PEER_KIND
from restyle.rewriting.rewriter import Rewriter, aligned
from restyle.store.model_folder import model_kind

if TYPE_CHECKING:
    from restyle.bench.exported import ExportedNar
    from restyle.bench.peer import Peer


def open_engine(path: Path) -> "Peer | ExportedNar":
    """Only its own library is imported."""
    if model_kind(path) == PEER_KIND:
        from restyle.bench.peer import Peer

        return Peer(path)
    from restyle.bench.exported import ExportedNar

    return ExportedNar(path)


class ConvertedModel(Model):
    def __init__(self, path: Path, workers: int = 1) -> None:
        self._path, engine = path, open_engine(path)
        corpus = engine.corpus
        super().__init__(Rewriter(corpus, lambda texts, to, _: aligned(texts, engine.transfer(texts, to), corpus)))
        self._workers = workers

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self._path,)


@cache
def _reopen(path: Path) -> ConvertedModel:
    return ConvertedModel(path)
