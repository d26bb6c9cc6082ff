"""Taking a passage apart into the sentences that a model reads, and putting back the changes that are safe."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import NamedTuple

import regex

from restyle.api.keeping import Keep, makes_formula, touches
from restyle.api.results import Replacement, Result, Sentence
from restyle.methods.rewriter import Outcome, Rewriter, Status
from restyle.text.alignment import around_breaks, respace
from restyle.text.documents.markup import structure
from restyle.text.documents.passages import Passage
from restyle.text.documents.plain import is_greeting
from restyle.text.edits import Change, apply_changes
from restyle.text.masking import STAND_IN, Masked, mask_markup
from restyle.text.sentences import sentence_spans

Guard = Callable[[str, str], str | None]
"""Given a sentence and its rewrite, a guard says what the rewrite does wrong, if anything."""

_NO_REWRITE = "the model found no rewrite"
_DAMAGES_MARKUP = "the rewrite would damage markup, a quotation or the layout"
_TOUCHES_KEPT = "the rewrite would change words that are to be kept, or start a formula"
_OWN_LETTER = regex.compile(rf"(?!{STAND_IN})\p{{L}}")
_SIGNIFICANT = {"html": "<>&", "markdown": "<|\\{}[]`", "line": "<"}
"""Characters that a rewrite may not add, since they could start markup."""
_MARKDOWN_SIGN = regex.compile(r"[*_~\[`#]|^(?:[-+>]|\d+[.)])")
_CONTEXT = 2000
"""How many characters on each side of a sentence are parsed with it, to see that its markup still holds."""


class SplitPassage(NamedTuple):
    passage: Passage
    masked: Masked | None
    sentences: list[tuple[int, str]]
    """Each with where it starts, in the text without its markup."""


def split_sentences(passage: Passage, *, guarded: bool = True) -> SplitPassage:
    """Split a passage for a model. With `guarded`, it gets no quoted words, and no greeting such as "Dear Sam,"."""
    text = masked.text if (masked := mask_markup(passage, guarded=guarded)) else passage.text
    sentences = [(start, text[start:end]) for start, end in sentence_spans(text)]
    if masked:
        sentences = [each for each in sentences if _OWN_LETTER.search(each[1])]
    if guarded:
        sentences = [each for each in sentences if each[1][-1] in ".?" or not _is_a_greeting(text, *each)]
    return SplitPassage(passage, masked, sentences)


def _is_a_greeting(text: str, start: int, sentence: str) -> bool:
    return is_greeting(sentence) and not text[start + len(sentence) :][:80].partition("\n")[0].strip()


def join(
    split: SplitPassage, outcomes: Mapping[str, Outcome], keep: Keep, rewriter: Rewriter, guard: Guard | None
) -> Result:
    """Build the passage's result from the model's outcome for each of its sentences."""
    text, masked = split.passage.text, split.masked
    edits, sentences, protected = list[Replacement](), [], keep.places(text)
    for start, sentence in split.sentences:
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
        placed, before = _placed(split, start, sentence, changes), len(edits)
        made = []
        for change, own in placed or ():
            if not any((protected and touches(edit, protected)) or makes_formula(text, edits, edit) for edit in own):
                edits += own
                made.append(change)
        if len(made) < len(placed or ()) and (rewriter.connect or _moves_a_word(sentence, changes)):
            made = []  # Half of a sentence that was put another way says something else.
        if (
            guard
            and not (reason and rewriter.connect)
            and (fault := guard(sentence, apply_changes(sentence, made or changes)))
        ):
            reason = f"the rewrite {fault}"
        elif not reason and (placed is None or not _keeps_structure(split, span, edits[before:])):
            reason = _DAMAGES_MARKUP
        elif not reason and not made:
            reason = _TOUCHES_KEPT
        if reason:
            del edits[before:]
            sentences.append(
                Sentence(*span, Status.NOT_TRANSFERRED, None, reason, _shown(split, start, sentence, changes))
            )
        else:
            # The model's confidence was in all of its edits together.
            sentences.append(Sentence(*span, Status.CHANGED, confidence if len(made) == len(placed or ()) else None))
    return Result(text, edits, sentences)


def _moves_a_word(sentence: str, changes: list[Change]) -> bool:
    """Return whether one change writes a word that another takes out."""
    gone, come = set[str](), set[str]()
    for start, end, new in changes:
        before, after = (set(regex.findall(r"\w+", text.lower())) for text in (sentence[start:end], new))
        gone, come = gone | (before - after), come | (after - before)
    return bool(gone & come)


def _placed(
    split: SplitPassage, start: int, sentence: str, changes: list[Change]
) -> list[tuple[Change, list[Replacement]]] | None:
    """Map each change to edits of the source. Return None if one would damage markup or a tab."""
    (source, _, syntax), masked, found = split.passage, split.masked, []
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


def _keeps_structure(split: SplitPassage, span: tuple[int, int], edits: list[Replacement]) -> bool:
    """Return whether Markdown reads the same emphasis, links and blocks. A space beside a mark can undo it."""
    text, _, syntax = split.passage
    if syntax == "html" or not (split.masked or any(_MARKDOWN_SIGN.search(edit.new) for edit in edits)):
        return True
    first = max(0, span[0] - _CONTEXT)
    old = text[first : span[1] + _CONTEXT]
    new = apply_changes(old, [Change(edit.start - first, edit.end - first, edit.new) for edit in edits])
    return structure(old) == structure(new)


def _shown(split: SplitPassage, start: int, sentence: str, changes: list[Change]) -> str:
    """Return the rewrite on one line, with the masked text put back."""
    rewrite = apply_changes(sentence, changes)
    if not (masked := split.masked):
        return rewrite
    places = (start + found.start() for found in regex.finditer(STAND_IN, sentence))
    things = (split.passage.text[slice(*masked.span(place, place + len(STAND_IN)))] for place in places)
    return str(regex.sub(STAND_IN, lambda _: next(things, STAND_IN), rewrite))
