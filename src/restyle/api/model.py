"""`restyle.load`, and rewriting texts of any length."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar, overload

from restyle.api.frames import listed_targets, listed_texts, shaped_like
from restyle.api.keeping import Keep, makes_formula, touches
from restyle.api.kinds import open_rewriter
from restyle.api.origin import Origin, origin_of, reopen
from restyle.api.results import Replacement, Result, Sentence
from restyle.core.errors import RestyleError
from restyle.rewriting.alignment import respace
from restyle.rewriting.rewriter import Outcome, Rewriter, Status
from restyle.text.sentences import sentence_spans

BUNDLED = Path(__file__).parent.parent / "bundled" / "yelp"
_AT_ONCE = 5000
"""Sentences given to a model in one call, which bounds its memory."""


class _Series(Protocol):
    def reindex_like(self, other: Any) -> Self: ...


_S = TypeVar("_S", bound=_Series)
Target = str | Iterable[str | None]
"""One style, or one for each text."""


def load(path: str | PathLike[str] | None = None, device: str = "cpu") -> "Model":
    """Open a model folder of any variant or, by default, the bundled model. A method that can will run on `device`."""
    folder = BUNDLED if path is None else Path(path).expanduser()
    return Model(open_rewriter(folder, device), origin_of(folder, device))


class Model:
    """Rewrites each sentence of a text, and leaves all that lies between sentences as it is."""

    def __init__(self, rewriter: Rewriter, origin: Origin | None = None) -> None:
        self._rewriter, self._origin = rewriter, origin
        self.styles = list(rewriter.corpus.styles)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_rewriter" or not self._origin}

    @cached_property
    def _rewriter(self) -> Rewriter:
        """After unpickling, it is opened on first use: an error while a task is unpickled would hang a pool."""
        assert self._origin
        return reopen(self._origin)

    @overload
    def transfer(self, texts: str, to: Target, strength: float | None = None, keep: Iterable[str] = ()) -> str: ...  # type: ignore[overload-overlap]

    @overload
    def transfer(self, texts: _S, to: Target, strength: float | None = None, keep: Iterable[str] = ()) -> _S: ...

    @overload
    def transfer(
        self, texts: Iterable[str], to: Target, strength: float | None = None, keep: Iterable[str] = ()
    ) -> list[str]: ...

    def transfer(self, texts: Any, to: Target, strength: float | None = None, keep: Iterable[str] = ()) -> Any:
        """Each text in the style `to`: a string for a string, a pandas Series for a Series, and otherwise a list.

        `to` is one style, or one for each text. A text that is missing, or whose target is, comes back as it was.
        `strength` runs from 0, which changes nothing, to 1; None is the model's own choice. `keep` lists words and
        regular expressions that no edit may touch.
        """
        pairs = self._results(texts, to, strength, keep)
        return shaped_like(texts, [result.output if result.edits else value for value, result in pairs])

    def rewrite(
        self, texts: str | Iterable[str], to: Target, strength: float | None = None, keep: Iterable[str] = ()
    ) -> list[Result]:
        """As `transfer`, but always a list, with each text's status, confidence and edits. A missing text is empty."""
        return [result for _, result in self._results(texts, to, strength, keep)]

    def _results(
        self, given: Any, to: Target, strength: float | None, keep: Iterable[str]
    ) -> Iterator[tuple[Any, Result]]:
        values, kept = listed_texts(given), Keep(keep)
        targets = listed_targets(to, given, len(values), self.styles)
        self._check_strength(strength)
        texts = [value if isinstance(value, str) else "" for value in values]
        spans = [sentence_spans(text) if target else [] for text, target in zip(texts, targets, strict=True)]
        outcomes: dict[str | None, dict[str, Outcome]] = {None: {}}
        for style in filter(None, dict.fromkeys(targets)):
            own = (index for index, target in enumerate(targets) if target == style)
            sentences = (texts[index][start:end] for index in own for start, end in spans[index])
            outcomes[style] = self._outcomes(list(dict.fromkeys(sentences)), style, strength)
        for value, text, places, target in zip(values, texts, spans, targets, strict=True):
            yield value, self._join(text, places, outcomes[target], kept)

    def _outcomes(self, sentences: list[str], to: str, strength: float | None) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        for first in range(0, len(sentences), _AT_ONCE):
            batch = sentences[first : first + _AT_ONCE]
            outcomes.update(zip(batch, self._rewriter.rewrite(batch, to, strength), strict=True))
        return outcomes

    def _check_strength(self, strength: float | None) -> None:
        if strength is None:
            return
        if not self._rewriter.has_strength:
            raise RestyleError("This model has no strength to set: only edit and latent models do. Leave it out.")
        if not 0 <= strength <= 1:
            raise RestyleError(f"strength is {strength}, and must be from 0 to 1.")

    def _join(self, text: str, spans: list[tuple[int, int]], outcomes: dict[str, Outcome], keep: Keep) -> Result:
        edits, sentences, protected = list[Replacement](), [], keep.places(text)
        tokenizer = self._rewriter.corpus.tokenizer
        for start, end in spans:
            changes, in_style, confidence = outcomes[sentence := text[start:end]]
            status = Status.IN_STYLE if in_style else Status.NOT_TRANSFERRED
            for change in changes:
                first, last, new = change if self._rewriter.spaced else respace(sentence, change, tokenizer)
                edit = Replacement(start + first, start + last, sentence[first:last], new)
                if (protected and touches(edit, protected)) or makes_formula(text, edits, edit):
                    confidence = None  # The model's confidence was in all of its edits together.
                else:
                    edits.append(edit)
                    status = Status.CHANGED
            sentences.append(Sentence(start, end, status, confidence))
        return Result(text, edits, sentences)
