"""A sentence while its edits are being chosen."""

from collections.abc import Container

from restyle.rewriting.edits import Edit, shifted, splits_a_fact
from restyle.rewriting.units import Units
from restyle.text.vocabulary import END, Vocabulary


class Draft:
    """`edits` are placed by the words of the `source`. `words` and `margin` are those of the sentence after them."""

    __slots__ = ("edits", "margin", "source", "units", "words")

    def __init__(self, units: Units, margin: float) -> None:
        self.units, self.source, self.words, self.margin = units, units.words, units.words, margin
        self.edits: list[Edit] = []

    def allows(self, edit: Edit, editable: Container[str]) -> bool:
        """Whether it replaces only `editable` words, splits no fact, clashes with no other edit and leaves a word."""
        _, start, end, new = edit
        for place in range(start, end):
            if self.units.protected[place] or self.source[place] not in editable:
                return False
        if start == end and splits_a_fact(self.units, edit):
            return False
        if self.edits and any(map(edit.clashes, self.edits)):
            return False
        removed = end - start - len(new) + len(self.source) - len(self.words)
        if removed <= 0:
            return True
        for word in self.source:
            removed -= word[0].isalnum()
            if removed < 0:
                return True
        return False

    def surroundings(self, start: int, end: int, vocabulary: Vocabulary) -> tuple[int, int, int, int, int]:
        """Where a span of the source starts and ends now, and the indices of two words before it and one after."""
        if self.edits:
            shift = shifted(start, self.edits) - start
            start, end = start + shift, end + shift
        words, index = self.words, vocabulary.index
        earlier = index(words[start - 2]) if start > 1 else END
        before = index(words[start - 1]) if start else END
        return start, end, earlier, before, index(words[end]) if end < len(words) else END

    def make(self, edit: Edit, start: int, end: int, margin: float) -> None:
        """`start` and `end` are its place in `words`."""
        self.words, self.margin = [*self.words[:start], *edit.words, *self.words[end:]], margin
        self.edits.append(edit)
