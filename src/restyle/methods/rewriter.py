"""What a method's `load` returns."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from restyle.data.corpus import CorpusInfo
from restyle.text.alignment import align
from restyle.text.edits import Change


class Status(StrEnum):
    """What became of a sentence."""

    CHANGED = "changed"
    IN_STYLE = "already in style"
    NOT_TRANSFERRED = "not transferred"
    NO_CHANGE_FOUND = "no change found"
    """The model saw nothing to rewrite, but does not say that the sentence has the style."""


class Outcome(NamedTuple):
    """What a model makes of one sentence."""

    changes: list[Change]
    in_style: bool = False
    confidence: float | None = None
    reason: str | None = None
    """Why the sentence is left as it was. Any `changes` are then a rewrite that the model itself turned down."""
    needs_change: bool = True
    """False where the model saw nothing to rewrite, though it does not say that the sentence is `in_style`."""


LOW_CONFIDENCE = "the rewrite's confidence, {:.2f}, is under {:.2g}"
"""The reason for a rewrite that is left, from its confidence and the threshold."""


def at_strength(changes: list[Change], confidence: float, strength: float | None) -> Outcome:
    """Make the rewrite if its confidence is at least 1 less the strength, or if there is no strength."""
    if strength is not None and (not strength or confidence < 1 - strength):
        return Outcome(changes, reason=LOW_CONFIDENCE.format(confidence, 1 - strength))
    return Outcome(changes, False, round(confidence, 4))


class Rewriter(NamedTuple):
    corpus: CorpusInfo
    rewrite: Callable[[list[str], str, float | None], list[Outcome]]
    """It takes sentences as typed, the target style and the strength."""
    has_strength: bool = False
    write: Callable[[list[str], str], list[str]] | None = None
    """The model's own outputs for lines of its corpus's tokens. Distillation learns from these, where it can."""
    passes: Callable[[str], int] | None = None
    """How many runs of a decoder, one after another, an output took."""
    configure: Callable[[Mapping[str, Any]], None] | None = None
    """Changes how the model decodes: by the keys of the section `inference`, or by `sample`."""
    spaced: bool = False
    """Whether its changes have their own spaces. Otherwise they are spaced to suit the punctuation around them."""
    min_confidence: float | None = None
    """A rewrite with less confidence is not made, unless the user gives another value or a strength.

    None is for a model whose rewrites have no confidence.
    """
    connect: Callable[..., None] | None = None
    """For a model behind a server, this sets its address and limits. One process then counts all its requests."""
    opinion: bool = False
    """Whether its styles are opinions whatever their names, so that a rewrite may add or remove a negation."""
    batch_size: int = 128
    """How many lines of a file are rewritten at a time, which should take a few seconds at most."""
    is_large: bool = False
    """Whether its network takes so much memory that one process should run it, on every core."""
    offer: Callable[[list[str], str, float | None, int], list[list[Outcome]]] | None = None
    """It takes what `rewrite` does and a count, and gives each sentence about that many rewrites, with confidences."""


def aligned(texts: list[str], outputs: list[str], corpus: CorpusInfo) -> list[Outcome]:
    """Make outcomes of whole output sentences in lower-case tokens. An empty output changes nothing."""
    pairs = zip(texts, outputs, strict=True)
    return [Outcome(align(text, output, corpus.tokenizer) if output else []) for text, output in pairs]
