"""`transfer` and `rewrite`, for one text, a list or a column of a data frame. It never imports pandas."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from numbers import Real
from typing import Any, NamedTuple, Protocol, Self, TypeVar, overload

from restyle.api.results import Result
from restyle.api.workers import Workers
from restyle.core.errors import RestyleError
from restyle.text.documents.passages import Layout, Passage, split_passages
from restyle.text.styles import chosen_style, row_target


def listed_texts(texts: Any) -> list[Any]:
    """Return the texts as a list, in which each is a string or a missing value."""
    if isinstance(texts, Mapping) or hasattr(texts, "columns") or hasattr(texts, "column_names"):
        raise RestyleError(f"texts is a whole {type(texts).__name__}. Pass one column of it, such as data['text'].")
    values = [texts] if _is_one(texts) else list(texts)
    for index, text in enumerate(values):
        if not isinstance(text, str) and not _is_missing(text):
            raise RestyleError(f"texts[{index}] is {text!r:.40}, and not a string.")
    return values


def listed_targets(to: Any, texts: Any, count: int, choices: Sequence[str] | None) -> list[str | None]:
    """Return a style for each of the `count` texts, or None where its own target is missing."""
    if _is_one(to):
        return [chosen_style(choices, "" if choices is None and _is_missing(to) else str(to))] * count
    if _is_series(to) and _is_series(texts) and not to.index.equals(texts.index):
        if not (to.index.is_unique and texts.index.isin(to.index).all()):
            raise RestyleError("to and texts have different indexes. Take both from the same rows.")
        to = to.loc[texts.index]
    if len(labels := list(to)) != count:
        raise RestyleError(f"to has {len(labels)} styles for {count} texts. Give one style, or one for each text.")
    return [row_target(choices, label) for label in labels]


def checked_share(value: Any, name: str) -> float:
    """Return the value of an option that runs from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise RestyleError(f"{name} is {value!r:.40}, and must be a number from 0 to 1.")
    return float(value)


def shaped_like(texts: Any, outputs: list[Any]) -> Any:
    if _is_series(texts):
        dtype = "category" if texts.dtype == "category" else texts.dtype  # A rewrite is not among the old categories.
        return sys.modules["pandas"].Series(outputs, index=texts.index, name=texts.name, dtype=dtype)
    return outputs[0] if _is_one(texts) else outputs


def _is_one(value: Any) -> bool:
    return isinstance(value, str | bytes) or not isinstance(value, Iterable)


def _is_series(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "Series", ()))


def _is_missing(value: Any) -> bool:
    blanks = (getattr(sys.modules.get("pandas"), name, None) for name in ("NA", "NaT"))
    return value is None or any(value is blank for blank in blanks) or (isinstance(value, Real) and value != value)


MIN_TEXTS_PER_WORKER = 128
_MAX_TEXTS_PER_TASK = 5000


class _Series(Protocol):
    def reindex_like(self, other: Any) -> Self: ...


_S = TypeVar("_S", bound=_Series)
_T = TypeVar("_T")
Target = str | Iterable[str | None]
"""One style, or one for each text."""


class Options(NamedTuple):
    """What a caller can set, as `transfer` and `rewrite` describe it."""

    strength: float | None = None
    keep: Sequence[str] = ()
    min_confidence: float | None = None
    layout: Layout = "auto"
    alternatives: int = 0


class TextRewriter(ABC):
    """A rewriter of a text's prose, which takes a sentence at a time and leaves all else as it is."""

    styles: list[str]
    batch_size: int
    """How many lines of a file to give it at a time."""
    is_large = False
    """Whether a copy of it takes so much memory that a file is by default rewritten by one process."""
    _workers = 1
    """It is not pickled, so that a worker starts none of its own."""

    @property
    def choices(self) -> list[str] | None:
        """The styles that a caller may ask for, or None if a style may be described in any words."""
        return self.styles

    @property
    @abstractmethod
    def is_remote(self) -> bool:
        """Whether a server does any of the rewriting. One process must then count the requests."""

    @abstractmethod
    def connect(self, **options: object) -> None:
        """Give any server that it asks these options, in place of the environment's."""

    @property
    @abstractmethod
    def identity(self) -> str:
        """A text that is equal for two rewriters that were loaded from the same files."""

    @abstractmethod
    def rewrite_passages(
        self, passages: Sequence[Passage], targets: Sequence[str | None], options: Options
    ) -> list[Result]:
        """Rewrite each passage. One whose target is None is left as it is."""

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
        """Rewrite in the style `to`. A string gives a string, a pandas Series a Series, and any other a list.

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
        alternatives: int = 0,
    ) -> list[Result]:
        """Rewrite as `transfer` does, but return each text's status, confidence and edits. A missing text is empty.

        Each result also has up to `alternatives` ranked rewrites of its text.
        """
        kept = [keep] if isinstance(keep, str) else list(keep)
        options = Options(strength, kept, min_confidence, layout, alternatives)
        return self._shared_out(self.results, texts, to, options)[1]

    def results(self, texts: Sequence[str | Passage], targets: Sequence[str | None], options: Options) -> list[Result]:
        """Do what `rewrite` does, in this process, for targets that are known styles. A passage is not split again."""
        split = [[text] if isinstance(text, Passage) else split_passages(text, options.layout) for text in texts]
        repeated = [target for target, passages in zip(targets, split, strict=True) for _ in passages]
        parts = self.rewrite_passages(list(chain.from_iterable(split)), repeated, options)
        if all(len(passages) == 1 for passages in split):
            return parts
        waiting = iter(parts)
        return [Result.joined(list(islice(waiting, len(passages)))) for passages in split]

    def _changed(self, texts: Sequence[str], targets: Sequence[str | None], options: Options) -> list[str | None]:
        """Return each output, or None if it is unchanged. A worker sends these back far sooner than whole results."""
        return [result.output if result.edits else None for result in self.results(texts, targets, options)]

    def _shared_out(
        self, work: Callable[..., list[_T]], given: Any, to: Target, options: Options
    ) -> tuple[list[Any], list[_T]]:
        """Share the texts among the workers. Return the values given, and what `work` makes of each."""
        values = listed_texts(given)
        targets = listed_targets(to, given, len(values), self.choices)
        texts = [value if isinstance(value, str) else "" for value in values]
        if (shares := min(self._workers, len(texts) // MIN_TEXTS_PER_WORKER)) < 2:
            return values, work(texts, targets, options)
        size = min(_MAX_TEXTS_PER_TASK, -(-len(texts) // shares))
        with Workers[list[_T]](self._workers) as pool:
            for first in range(0, len(texts), size):
                pool.submit(partial(work, texts[first : first + size], targets[first : first + size], options))
            return values, list(chain.from_iterable(pool.results()))
