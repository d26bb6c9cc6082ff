"""`transfer` and `rewrite`, for anything that can rewrite passages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, Protocol, Self, TypeVar, overload

from restyle.api.frames import listed_targets, listed_texts, shaped_like
from restyle.api.results import Result
from restyle.api.workers import Workers
from restyle.documents.passages import Layout, Passage, split_passages

MIN_TEXTS_PER_WORKER = 128
_MAX_TEXTS_PER_TASK = 5000


class _Series(Protocol):
    def reindex_like(self, other: Any) -> Self: ...


_S = TypeVar("_S", bound=_Series)
_T = TypeVar("_T")
Target = str | Iterable[str | None]
"""One style, or one for each text."""


class Options(NamedTuple):
    """What a caller can set, as `transfer` describes it."""

    strength: float | None = None
    keep: Sequence[str] = ()
    min_confidence: float | None = None
    layout: Layout = "auto"


class TextRewriter(ABC):
    """Rewrites the prose of a text a sentence at a time, and leaves all else as it is."""

    styles: list[str]
    batch_size: int
    """How many lines of a file to give it at a time."""
    _workers = 1
    """It is not pickled, so that a worker starts none of its own."""

    @property
    @abstractmethod
    def is_remote(self) -> bool:
        """Whether a server does any of the rewriting. One process must then count the requests."""

    @property
    @abstractmethod
    def identity(self) -> str:
        """Equal for two that would write the same, since they were loaded from the same files."""

    @abstractmethod
    def rewrite_passages(
        self, passages: Sequence[Passage], targets: Sequence[str | None], options: Options
    ) -> list[Result]:
        """A result for each passage. One whose target is None is left as it is."""

    @overload
    def transfer(  # type: ignore[overload-overlap]
        self,
        texts: str,
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
        layout: Layout = "auto",
    ) -> str: ...

    @overload
    def transfer(
        self,
        texts: _S,
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
        layout: Layout = "auto",
    ) -> _S: ...

    @overload
    def transfer(
        self,
        texts: Iterable[str],
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
        layout: Layout = "auto",
    ) -> list[str]: ...

    def transfer(
        self,
        texts: Any,
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
        layout: Layout = "auto",
    ) -> Any:
        """Each text in the style `to`: a string for a string, a pandas Series for a Series, and otherwise a list.

        `to` is one style, or one for each text. A text that is missing, or whose target is, comes back as it was.
        `strength` runs from 0, which changes nothing, to 1; None is the model's own choice. `keep` lists words and
        regular expressions that no edit may touch. A sentence whose rewrite has less than `min_confidence` is left.
        `layout` says whether a text of several lines is one `document`, or has a text on each of its `lines`.
        """
        options = Options(strength, [keep] if isinstance(keep, str) else list(keep), min_confidence, layout)
        values, outputs = self._shared_out(self._changed, texts, to, options)
        return shaped_like(texts, [old if new is None else new for old, new in zip(values, outputs, strict=True)])

    def rewrite(
        self,
        texts: str | Iterable[str],
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
        layout: Layout = "auto",
    ) -> list[Result]:
        """As `transfer`, but always a list, with each text's status, confidence and edits. A missing text is empty."""
        options = Options(strength, [keep] if isinstance(keep, str) else list(keep), min_confidence, layout)
        return self._shared_out(self.results, texts, to, options)[1]

    def results(self, texts: Sequence[str | Passage], targets: Sequence[str | None], options: Options) -> list[Result]:
        """As `rewrite`, in this process, for targets that are known styles. A passage is not split again."""
        split = [[text] if isinstance(text, Passage) else split_passages(text, options.layout) for text in texts]
        repeated = [target for target, passages in zip(targets, split, strict=True) for _ in passages]
        parts = self.rewrite_passages(list(chain.from_iterable(split)), repeated, options)
        if all(len(passages) == 1 for passages in split):
            return parts
        waiting = iter(parts)
        return [Result.joined(list(islice(waiting, len(passages)))) for passages in split]

    def _changed(self, texts: Sequence[str], targets: Sequence[str | None], options: Options) -> list[str | None]:
        """Each output, or None where there is no edit. A worker sends these back far sooner than whole results."""
        return [result.output if result.edits else None for result in self.results(texts, targets, options)]

    def _shared_out(
        self, work: Callable[..., list[_T]], given: Any, to: Target, options: Options
    ) -> tuple[list[Any], list[_T]]:
        """The values given, and what `work` makes of each."""
        values = listed_texts(given)
        targets = listed_targets(to, given, len(values), self.styles)
        texts = [value if isinstance(value, str) else "" for value in values]
        if (shares := min(self._workers, len(texts) // MIN_TEXTS_PER_WORKER)) < 2:
            return values, work(texts, targets, options)
        size = min(_MAX_TEXTS_PER_TASK, -(-len(texts) // shares))
        with Workers[list[_T]](self._workers) as pool:
            for first in range(0, len(texts), size):
                pool.submit(partial(work, texts[first : first + size], targets[first : first + size], options))
            return values, list(chain.from_iterable(pool.results()))
