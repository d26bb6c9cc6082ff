"""The systems that the benchmark makes from `ar` and `nar`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from restyle.api.model import Model
from restyle.bench.systems import ONE_LENGTH, PEER_KIND, System
from restyle.rewriting.rewriter import Rewriter, aligned
from restyle.store.model_folder import model_kind

if TYPE_CHECKING:
    from restyle.methods.nar.exported import ExportedNar
    from restyle.methods.nar.peer import Peer


def with_one_length(system: System, folder: Path) -> System:
    """A copy of a NAR model that writes only the source's length, which is B = 0 in Ma and Li's terms."""
    from restyle.methods.nar.redecoding import copy_with_decoding  # Not above, where a cold start would count it.
    from restyle.methods.nar.settings import InferenceSettings

    copy_with_decoding(Path(system.folder), folder, InferenceSettings(length_radius=0))
    return System(ONE_LENGTH, system.kind, str(folder))


def open_engine(path: Path, threads: int = 1) -> "Peer | ExportedNar":
    """Only its own library is imported."""
    if model_kind(path) == PEER_KIND:
        from restyle.methods.nar.peer import Peer

        return Peer(path, threads)
    from restyle.methods.nar.exported import ExportedNar

    return ExportedNar(path)


class ConvertedModel(Model):
    """A model in another engine, with the handling of text and the worker processes that our own models have."""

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
