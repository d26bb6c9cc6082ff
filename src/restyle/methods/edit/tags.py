"""Edits without their place: the classes that the tagger chooses between."""

from collections.abc import Sequence
from typing import NamedTuple

from restyle.methods.edit.edits import Edit

_ANY = "*"


class Tag(NamedTuple):
    """Replace `old`, which starts `offset` units from the site, with `new`. A * in `old` is any word."""

    offset: int
    old: tuple[str, ...]
    new: tuple[str, ...]

    @classmethod
    def of(cls, edit: Edit, words: Sequence[str]) -> "Tag":
        """A replacement suits any word at its site. Whatever else goes is spelt out, so none goes by mistake."""
        old = tuple(
            _ANY if place == edit.site and edit.words else words[place] for place in range(edit.start, edit.end)
        )
        return cls(edit.start - edit.site, old, edit.words)

    @classmethod
    def parse(cls, text: str) -> "Tag":
        """The reverse of `str`."""
        removed, _, new = text.partition(">")
        offset, *old = removed.split()
        return cls(int(offset), tuple(old), tuple(new.split()))

    def __str__(self) -> str:
        return " ".join([str(self.offset), *self.old, ">", *self.new])

    def at(self, site: int, words: Sequence[str]) -> Edit | None:
        """The edit that this makes at `site`, if it fits the words there and changes them."""
        start = site + self.offset
        found = tuple(words[start : start + len(self.old)])
        if start < 0 or len(found) < len(self.old) or found == self.new:
            return None
        fits = all(wanted in (_ANY, word) for wanted, word in zip(self.old, found, strict=True))
        return Edit(site, start, start + len(self.old), self.new) if fits else None
