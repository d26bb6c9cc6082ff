"""Taking a text apart into the sentences that a model reads, and putting the model's changes back."""

from collections.abc import Mapping
from typing import NamedTuple

from restyle.api.keeping import Keep, makes_formula, touches
from restyle.api.results import Replacement, Result, Sentence
from restyle.rewriting.alignment import respace
from restyle.rewriting.edits import Change
from restyle.rewriting.masking import Masked, mask_markup
from restyle.rewriting.rewriter import Outcome, Rewriter, Status
from restyle.text.sentences import sentence_spans


class Reading(NamedTuple):
    source: str
    masked: Masked | None
    sentences: list[tuple[int, str]]
    """Each with where it starts, in the text without its markup."""


def read(source: str) -> Reading:
    text = masked.text if (masked := mask_markup(source)) else source
    return Reading(source, masked, [(start, text[start:end]) for start, end in sentence_spans(text)])


def join(reading: Reading, outcomes: Mapping[str, Outcome], keep: Keep, rewriter: Rewriter) -> Result:
    text, masked = reading.source, reading.masked
    edits, sentences, protected = list[Replacement](), [], keep.places(text)
    for start, sentence in reading.sentences:
        changes, in_style, confidence = outcomes[sentence]
        status = Status.IN_STYLE if in_style else Status.NOT_TRANSFERRED
        for own in _placed(reading, start, sentence, changes, rewriter):
            if not own or any(
                (protected and touches(edit, protected)) or makes_formula(text, edits, edit) for edit in own
            ):
                confidence = None  # The model's confidence was in all of its edits together.
            else:
                edits += own
                status = Status.CHANGED
        span = start, start + len(sentence)
        sentences.append(Sentence(*(masked.span(*span) if masked else span), status, confidence))
    return Result(text, edits, sentences)


def _placed(
    reading: Reading, start: int, sentence: str, changes: list[Change], rewriter: Rewriter
) -> list[list[Replacement]]:
    """Each change as edits of the source. None has any if one would damage markup or a tab: the rest may rely on it."""
    found = []
    for change in changes:
        first, last, new = change if rewriter.spaced else respace(sentence, change, rewriter.corpus.tokenizer)
        moved = Change(start + first, start + last, new)
        placed = reading.masked.placed(moved) if reading.masked else [moved]
        if placed is None or sentence.count("\t", first, last) != new.count("\t"):
            return [[]]
        found.append([Replacement(first, last, reading.source[first:last], new) for first, last, new in placed])
    return found
