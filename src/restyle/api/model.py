"""`restyle.load`, and rewriting texts of any length."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import overload

from restyle.api.keeping import Keep, touches
from restyle.api.kinds import open_rewriter
from restyle.api.results import Replacement, Result, Sentence
from restyle.core.errors import RestyleError, style_index
from restyle.rewriting.alignment import respace
from restyle.rewriting.rewriter import Outcome, Rewriter, Status
from restyle.text.sentences import sentence_spans
from restyle.text.styles import style_name

BUNDLED = Path(__file__).parent.parent / "bundled" / "yelp"
_AT_ONCE = 5000
"""Sentences given to a model in one call, which bounds its memory."""


def load(path: str | PathLike[str] | None = None, device: str = "cpu") -> "Model":
    """Open a model folder of any variant or, by default, the bundled model. A method that can will run on `device`."""
    return Model(open_rewriter(BUNDLED if path is None else Path(path).expanduser(), device))


class Model:
    """Rewrites each sentence of a text, and leaves all that lies between sentences as it is."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter, self._tokenizer = rewriter, rewriter.corpus.tokenizer
        self.styles = list(rewriter.corpus.styles)

    @overload
    def transfer(self, texts: str, to: str, strength: float | None = None, keep: Iterable[str] = ()) -> str: ...  # type: ignore[overload-overlap]

    @overload
    def transfer(
        self, texts: Iterable[str], to: str, strength: float | None = None, keep: Iterable[str] = ()
    ) -> list[str]: ...

    def transfer(
        self, texts: str | Iterable[str], to: str, strength: float | None = None, keep: Iterable[str] = ()
    ) -> str | list[str]:
        """Each text in the style `to`, or one string for one string.

        `strength` runs from 0, which changes nothing, to 1; None is the model's own choice. `keep` lists words and
        regular expressions that no edit may touch.
        """
        outputs = [result.output for result in self._results(texts, to, strength, keep)]
        return outputs[0] if isinstance(texts, str) else outputs

    def rewrite(
        self, texts: str | Iterable[str], to: str, strength: float | None = None, keep: Iterable[str] = ()
    ) -> list[Result]:
        """As `transfer`, with each text's status, confidence and edits."""
        return list(self._results(texts, to, strength, keep))

    def _results(
        self, texts: str | Iterable[str], to: str, strength: float | None, keep: Iterable[str]
    ) -> Iterator[Result]:
        to, kept = self._style(to), Keep(keep)
        self._check_strength(strength)
        texts = [texts] if isinstance(texts, str) else list(texts)
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise RestyleError(f"texts[{index}] is {text!r:.40}, and not a string.")
        spans = [sentence_spans(text) for text in texts]
        found = (text[start:end] for text, places in zip(texts, spans, strict=True) for start, end in places)
        sentences, outcomes = list(dict.fromkeys(found)), dict[str, Outcome]()
        for first in range(0, len(sentences), _AT_ONCE):
            batch = sentences[first : first + _AT_ONCE]
            outcomes.update(zip(batch, self._rewriter.rewrite(batch, to, strength), strict=True))
        return (self._join(text, places, outcomes, kept) for text, places in zip(texts, spans, strict=True))

    def _style(self, label: str) -> str:
        name = style_name(str(label))
        return name if name in self.styles else self.styles[style_index(self.styles, label)]

    def _check_strength(self, strength: float | None) -> None:
        if strength is None:
            return
        if not self._rewriter.has_strength:
            raise RestyleError("This model has no strength to set: only edit and latent models do. Leave it out.")
        if not 0 <= strength <= 1:
            raise RestyleError(f"strength is {strength}, and must be from 0 to 1.")

    def _join(self, text: str, spans: list[tuple[int, int]], outcomes: dict[str, Outcome], keep: Keep) -> Result:
        edits, sentences, protected = [], [], keep.places(text)
        for start, end in spans:
            changes, in_style, confidence = outcomes[sentence := text[start:end]]
            status = Status.IN_STYLE if in_style else Status.NOT_TRANSFERRED
            for change in changes:
                first, last, new = respace(sentence, change, self._tokenizer)
                edit = Replacement(start + first, start + last, sentence[first:last], new)
                if protected and touches(edit, protected):
                    confidence = None  # The model's confidence was in all of its edits together.
                else:
                    edits.append(edit)
                    status = Status.CHANGED
            sentences.append(Sentence(start, end, status, confidence))
        return Result(text, edits, sentences)
