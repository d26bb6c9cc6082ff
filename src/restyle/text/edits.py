"""Edits, and applying them to words and to text as it was typed."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from restyle.text.units import AnyUnits, Unit, Units

_START = attrgetter("start")


class Edit(NamedTuple):
    """Replace the units from `start` up to `end` with `words`. It is made because of the unit at `site`."""

    site: int
    start: int
    end: int
    words: tuple[str, ...]

    def clashes(self, other: "Edit") -> bool:
        """Return whether the two overlap, or one inserts where the other begins or ends."""
        if self.start == self.end or other.start == other.end:
            return self.start <= other.end and other.start <= self.end
        return self.start < other.end and other.start < self.end


class Change(NamedTuple):
    """Replace the characters from `start` up to `end` with `text`."""

    start: int
    end: int
    text: str


def apply_edits(words: Sequence[str], edits: Iterable[Edit]) -> list[str]:
    """Apply edits that do not clash to `words`."""
    result = list(words)
    for edit in sorted(edits, key=lambda edit: -edit.start):
        result[edit.start : edit.end] = edit.words
    return result


def shifted(place: int, edits: Sequence[Edit]) -> int:
    """Return where a place that the edits did not replace is now."""
    shift = 0
    for _, start, end, words in edits:
        if end <= place:
            shift += len(words) - (end - start)
    return place + shift


def changes_to_text(text: str, units: AnyUnits, edits: Iterable[Edit]) -> list[Change]:
    """Return the edits as changes to `text`, in order. New words take the case and spacing of their place."""
    merged: list[Edit] = []
    for edit in sorted(edits, key=_START):
        if merged and merged[-1].end == edit.start:
            merged[-1] = merged[-1]._replace(end=edit.end, words=merged[-1].words + edit.words)
        else:
            merged.append(edit)
    units = Units.of(units)
    return [_change(text, units, edit) for edit in merged]


def apply_changes(text: str, changes: Sequence[Change]) -> str:
    """Return `text` after changes that are in order."""
    for start, end, new in reversed(changes):
        text = text[:start] + new + text[end:]
    return text


def rewrite(text: str, units: AnyUnits, edits: Iterable[Edit]) -> str:
    """Return `text` after the edits."""
    return apply_changes(text, changes_to_text(text, units, edits))


def splits_a_fact(units: AnyUnits, edit: Edit) -> bool:
    """Return whether it inserts between two protected units, as between $ and 5 or within a name."""
    protected = Units.of(units).protected
    return 0 < edit.start == edit.end < len(protected) and protected[edit.start - 1] and protected[edit.start]


def _change(text: str, units: Units, edit: Edit) -> Change:
    before = units[edit.start - 1] if edit.start else None
    after = units[edit.end] if edit.end < len(units) else None
    if edit.start < edit.end:
        start, end = units.starts[edit.start], units.ends[edit.end - 1]
    elif after and (not before or text[after.start].isalnum()):
        start = end = after.start
    else:
        start = end = before.end if before else 0

    # The word whose case the new words take: the first that they replace, or else the one that they push along.
    model = text[start:end] or (text[after.start : after.end] if after and after.start == start else "")
    shouted = text.isupper() or (start < end and model.isupper() and sum(map(str.isalpha, model)) > 1)
    opens = model[:1].isupper() and (not before or not text[before.start].isalnum()) and not shouted
    new = " ".join(edit.words if text == text.lower() else map(_pronoun_case, edit.words))
    new = new.upper() if shouted else new[:1].upper() + new[1:] if opens else new
    if "’" in text:
        new = new.replace("'", "’")

    if not new:
        # One of the two gaps goes with the words: the one before, unless they opened the sentence or a bracket.
        if (
            before
            and before.end < start
            and not opens
            and (not after or end < after.start or not _wordlike(text, after))
        ):
            return Change(before.end, end, "")
        if after and opens and not after.protected:
            return Change(start, after.end, text[after.start].upper() + text[after.start + 1 : after.end])
        return Change(start, after.start if after else end, "")
    if before and before.end == start and (_wordlike(text, before) or text[start - 1] in ",;:.!?"):
        new = " " + new
    if after and after.start == end and (_wordlike(text, after) or (start == end and not before)):
        new += " "
        if opens and start == end and not after.protected and _pronoun_case(after.word) == after.word:
            return Change(start, after.end, new + text[end].lower() + text[end + 1 : after.end])
    return Change(start, end, new)


def _wordlike(text: str, unit: Unit) -> bool:
    return text[unit.start].isalnum()


def _pronoun_case(word: str) -> str:
    return word.capitalize() if word.partition("'")[0] == "i" else word
