"""`restyle.load`, and rewriting texts of any length."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar, overload

from restyle.api.frames import listed_targets, listed_texts, shaped_like
from restyle.api.joining import Reading, join, read
from restyle.api.keeping import Keep
from restyle.api.kinds import open_rewriter
from restyle.api.origin import Origin, origin_of, reopen
from restyle.api.results import Result
from restyle.api.workers import Workers
from restyle.core.errors import RestyleError
from restyle.rewriting.rewriter import Outcome, Rewriter

BUNDLED = Path(__file__).parent.parent / "bundled" / "yelp"
"""The fast bundled model."""
NAMED = {"default": BUNDLED.with_name("default"), "fast": BUNDLED}
_AT_ONCE = 5000
"""Sentences given to a model in one call, which bounds its memory."""
_WORTH_A_WORKER = 128
"""Texts."""


class _Series(Protocol):
    def reindex_like(self, other: Any) -> Self: ...


_S = TypeVar("_S", bound=_Series)
_T = TypeVar("_T")
Target = str | Iterable[str | None]
"""One style, or one for each text."""


def model_folder(path: str | PathLike[str] | None) -> Path:
    """A model folder of the user's own wins over a bundled model of the same name."""
    if path is None:
        return NAMED["default"]
    folder = Path(path).expanduser()
    return folder if (folder / "model.json").exists() else NAMED.get(str(folder), folder)


def load(path: str | PathLike[str] | None = None, device: str = "cpu", workers: int = 1) -> "Model":
    """Open a model folder of any variant, or the bundled model `default` or `fast`. One that can runs on `device`.

    A long list of texts is shared among `workers` processes, which each open the model.
    """
    if workers < 1:
        raise RestyleError(f"workers is {workers}, and must be 1 or more.")
    folder = model_folder(path)
    return Model(open_rewriter(folder, device), origin_of(folder, device), workers)


class Model:
    """Rewrites each sentence of a text, and leaves all that lies between sentences as it is."""

    _workers = 1
    """It is not pickled, so that a worker starts none of its own."""

    def __init__(self, rewriter: Rewriter, origin: Origin | None = None, workers: int = 1) -> None:
        self._rewriter, self._origin, self._workers = rewriter, origin, 1 if rewriter.remote else workers
        self.styles = list(rewriter.corpus.styles)

    def __getstate__(self) -> dict[str, Any]:
        left_out = ("_workers", "_rewriter") if self._origin else ("_workers",)
        return {name: value for name, value in vars(self).items() if name not in left_out}

    @cached_property
    def _rewriter(self) -> Rewriter:
        """After unpickling, it is opened on first use: an error while a task is unpickled would hang a pool."""
        assert self._origin
        return reopen(self._origin)

    @property
    def has_confidence(self) -> bool:
        return self._rewriter.min_confidence is not None

    @property
    def is_remote(self) -> bool:
        """Whether a server does the rewriting."""
        return self._rewriter.remote

    @overload
    def transfer(  # type: ignore[overload-overlap]
        self,
        texts: str,
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
    ) -> str: ...

    @overload
    def transfer(
        self,
        texts: _S,
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
    ) -> _S: ...

    @overload
    def transfer(
        self,
        texts: Iterable[str],
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
    ) -> list[str]: ...

    def transfer(
        self,
        texts: Any,
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
    ) -> Any:
        """Each text in the style `to`: a string for a string, a pandas Series for a Series, and otherwise a list.

        `to` is one style, or one for each text. A text that is missing, or whose target is, comes back as it was.
        `strength` runs from 0, which changes nothing, to 1; None is the model's own choice. `keep` lists words and
        regular expressions that no edit may touch. A sentence whose rewrite has less than `min_confidence` is left.
        """
        values, outputs = self._shared_out(self._changed, texts, to, strength, keep, min_confidence)
        return shaped_like(texts, [old if new is None else new for old, new in zip(values, outputs, strict=True)])

    def rewrite(
        self,
        texts: str | Iterable[str],
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
    ) -> list[Result]:
        """As `transfer`, but always a list, with each text's status, confidence and edits. A missing text is empty."""
        return self._shared_out(self._results, texts, to, strength, keep, min_confidence)[1]

    def _shared_out(
        self,
        work: Callable[..., list[_T]],
        given: Any,
        to: Target,
        strength: float | None,
        keep: Iterable[str],
        min_confidence: float | None,
    ) -> tuple[list[Any], list[_T]]:
        """The values given, and what `work` makes of each."""
        values = listed_texts(given)
        targets = listed_targets(to, given, len(values), self.styles)
        texts = [value if isinstance(value, str) else "" for value in values]
        options = strength, keep if isinstance(keep, str) else list(keep), min_confidence
        if (shares := min(self._workers, len(texts) // _WORTH_A_WORKER)) < 2:
            return values, work(texts, targets, *options)
        size = min(_AT_ONCE, -(-len(texts) // shares))
        with Workers[list[_T]](self._workers) as pool:
            for first in range(0, len(texts), size):
                pool.submit(partial(work, texts[first : first + size], targets[first : first + size], *options))
            return values, list(chain.from_iterable(pool.results()))

    def _results(self, texts: list[str], targets: list[str | None], *options: Any) -> list[Result]:
        readings = [
            read(text) if target else Reading(text, None, []) for text, target in zip(texts, targets, strict=True)
        ]
        return list(self.rewrite_readings(readings, targets, *options))

    def _changed(self, *arguments: Any) -> list[str | None]:
        """Each output, or None where there is no edit. A worker sends these back far sooner than whole results."""
        return [result.output if result.edits else None for result in self._results(*arguments)]

    def rewrite_readings(
        self,
        readings: Sequence[Reading],
        targets: Sequence[str | None],
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
    ) -> Iterator[Result]:
        """As `rewrite`, for texts that are taken apart already. Only the sentences that each lists are rewritten."""
        kept = Keep(keep)
        self._check_strength(strength)
        least = self._least_confidence(min_confidence, strength)
        outcomes: dict[str | None, dict[str, Outcome]] = {None: {}}
        for style in filter(None, dict.fromkeys(targets)):
            own = (reading for reading, target in zip(readings, targets, strict=True) if target == style)
            sentences = dict.fromkeys(sentence for reading in own for _, sentence in reading.sentences)
            outcomes[style] = self._outcomes(list(sentences), style, strength, least)
        for reading, target in zip(readings, targets, strict=True):
            yield join(reading, outcomes[target], kept, self._rewriter)

    def _outcomes(self, sentences: list[str], to: str, strength: float | None, least: float) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        for first in range(0, len(sentences), _AT_ONCE):
            batch = sentences[first : first + _AT_ONCE]
            outcomes.update(zip(batch, self._rewriter.rewrite(batch, to, strength), strict=True))
        for sentence, (changes, _, confidence) in outcomes.items() if least else ():
            if changes and (confidence or 0) < least:
                outcomes[sentence] = Outcome([])
        return outcomes

    def _least_confidence(self, given: float | None, strength: float | None) -> float:
        if given is None:
            return (self._rewriter.min_confidence or 0) if strength is None else 0
        if not self.has_confidence:
            raise RestyleError("This model gives its rewrites no confidence, so leave out the least confidence.")
        if not 0 <= given <= 1:
            raise RestyleError(f"The least confidence is {given}, and must be from 0 to 1.")
        return given

    def _check_strength(self, strength: float | None) -> None:
        if strength is None:
            return
        if not self._rewriter.has_strength:
            raise RestyleError("This model has no strength to set: leave it out.")
        if not 0 <= strength <= 1:
            raise RestyleError(f"strength is {strength}, and must be from 0 to 1.")
