"""Taking a passage apart into the sentences that a model reads, and putting back the changes that are safe."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import NamedTuple

import regex

from restyle.api.keeping import Keep, makes_formula, touches
from restyle.api.results import Replacement, Result, Sentence
from restyle.documents.letters import is_greeting
from restyle.documents.markdown import structure
from restyle.documents.passages import Passage
from restyle.rewriting.alignment import respace
from restyle.rewriting.edits import Change, apply_changes
from restyle.rewriting.masking import STAND_IN, Masked, mask_markup
from restyle.rewriting.reflow import around_breaks
from restyle.rewriting.rewriter import Outcome, Rewriter, Status
from restyle.text.sentences import sentence_spans

Guard = Callable[[str, str], str | None]
"""From a sentence and its rewrite to what the rewrite does wrong, if anything."""

_NO_REWRITE = "the model found no rewrite"
_DAMAGES_MARKUP = "the rewrite would damage markup, a quotation or the layout"
_TOUCHES_KEPT = "the rewrite would change words that are to be kept, or start a formula"
_OWN_LETTER = regex.compile(rf"(?!{STAND_IN})\p{{L}}")
_SIGNIFICANT = {"html": "<>&", "markdown": "<|\\{}[]`", "line": "<"}
"""Characters that a rewrite may not add, since they could start markup."""
_MARKDOWN_SIGN = regex.compile(r"[*_~\[`#]|^(?:[-+>]|\d+[.)])")
_CONTEXT = 2000
"""How many characters on each side of a sentence are parsed with it, to see that its markup still holds."""


class Reading(NamedTuple):
    passage: Passage
    masked: Masked | None
    sentences: list[tuple[int, str]]
    """Each with where it starts, in the text without its markup."""


def read(passage: Passage, *, guarded: bool = True) -> Reading:
    """With `guarded`, a model is given no quoted words, and no greeting such as "Dear Sam,"."""
    text = masked.text if (masked := mask_markup(passage, guarded=guarded)) else passage.text
    sentences = [(start, text[start:end]) for start, end in sentence_spans(text)]
    if masked:
        sentences = [each for each in sentences if _OWN_LETTER.search(each[1])]
    if guarded:
        sentences = [each for each in sentences if each[1][-1] in ".?" or not _is_a_greeting(text, *each)]
    return Reading(passage, masked, sentences)


def _is_a_greeting(text: str, start: int, sentence: str) -> bool:
    return is_greeting(sentence) and not text[start + len(sentence) :][:80].partition("\n")[0].strip()


def join(
    reading: Reading, outcomes: Mapping[str, Outcome], keep: Keep, rewriter: Rewriter, guard: Guard | None
) -> Result:
    """The passage's result, from the model's outcome for each of its sentences."""
    text, masked = reading.passage.text, reading.masked
    edits, sentences, protected = list[Replacement](), [], keep.places(text)
    for start, sentence in reading.sentences:
        changes, in_style, confidence, reason, needs_change = outcomes[sentence]
        span = masked.span(start, start + len(sentence)) if masked else (start, start + len(sentence))
        if not changes:
            if in_style:
                sentences.append(Sentence(*span, Status.IN_STYLE, confidence))
            else:
                status = Status.NOT_TRANSFERRED if needs_change else Status.NO_CHANGE_FOUND
                sentences.append(Sentence(*span, status, confidence, reason or _NO_REWRITE))
            continue
        if not rewriter.spaced:
            changes = [respace(sentence, change, rewriter.corpus.tokenizer) for change in changes]
        placed, before = _placed(reading, start, sentence, changes), len(edits)
        made = []
        for change, own in placed or ():
            if not any((protected and touches(edit, protected)) or makes_formula(text, edits, edit) for edit in own):
                edits += own
                made.append(change)
        if (
            guard
            and not (reason and rewriter.remote)
            and (fault := guard(sentence, apply_changes(sentence, made or changes)))
        ):
            reason = f"the rewrite {fault}"
        elif not reason and (placed is None or not _keeps_structure(reading, span, edits[before:])):
            reason = _DAMAGES_MARKUP
        elif not reason and not made:
            reason = _TOUCHES_KEPT
        if reason:
            del edits[before:]
            sentences.append(
                Sentence(*span, Status.NOT_TRANSFERRED, None, reason, _shown(reading, start, sentence, changes))
            )
        else:
            # The model's confidence was in all of its edits together.
            sentences.append(Sentence(*span, Status.CHANGED, confidence if len(made) == len(placed or ()) else None))
    return Result(text, edits, sentences)


def _placed(
    reading: Reading, start: int, sentence: str, changes: list[Change]
) -> list[tuple[Change, list[Replacement]]] | None:
    """Each change with its edits of the source. None if one would damage markup or a tab: the rest may rely on it."""
    (source, _, syntax), masked, found = reading.passage, reading.masked, []
    wraps = masked.wraps if masked else []
    own = wraps[bisect_left(wraps, start) : bisect_left(wraps, start + len(sentence))]
    if (flowed := around_breaks(sentence, changes, [place - start for place in own]) if own else changes) is None:
        return None
    for change in flowed:
        first, last, new = change
        moved = Change(start + first, start + last, new)
        placed = masked.placed(moved) if masked else [moved]
        old = sentence[first:last]
        if placed is None or old.count("\t") != new.count("\t"):
            return None
        if not new.isalpha() and any(new.count(mark) > old.count(mark) for mark in f"\r\n{_SIGNIFICANT[syntax]}"):
            return None
        found.append((change, [Replacement(first, last, source[first:last], new) for first, last, new in placed]))
    return found


def _keeps_structure(reading: Reading, span: tuple[int, int], edits: list[Replacement]) -> bool:
    """Whether Markdown reads the same emphasis, links and blocks. A space beside a mark can undo it."""
    text, _, syntax = reading.passage
    if syntax == "html" or not (reading.masked or any(_MARKDOWN_SIGN.search(edit.new) for edit in edits)):
        return True
    first = max(0, span[0] - _CONTEXT)
    old = text[first : span[1] + _CONTEXT]
    new = apply_changes(old, [Change(edit.start - first, edit.end - first, edit.new) for edit in edits])
    return structure(old) == structure(new)


def _shown(reading: Reading, start: int, sentence: str, changes: list[Change]) -> str:
    """The rewrite on one line, with what its stand-ins stand for."""
    rewrite = apply_changes(sentence, changes)
    if not (masked := reading.masked):
        return rewrite
    places = (start + found.start() for found in regex.finditer(STAND_IN, sentence))
    things = (reading.passage.text[slice(*masked.span(place, place + len(STAND_IN)))] for place in places)
    return str(regex.sub(STAND_IN, lambda _: next(things, STAND_IN), rewrite))
