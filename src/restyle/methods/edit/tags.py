"""Edits without their place: the classes that the tagger chooses between."""

from collections.abc import Sequence
from sys import intern
from typing import NamedTuple

from restyle.rewriting.edits import Edit

ANY = "*"


class Tag(NamedTuple):
    """Replace `old`, which starts `offset` units from the site, with `new`. A * in `old` is any word."""

    offset: int
    old: tuple[str, ...]
    new: tuple[str, ...]

    @classmethod
    def of(cls, edit: Edit, words: Sequence[str]) -> "Tag":
        """A replacement suits any word at its site. Whatever else goes is spelt out, so none goes by mistake."""
        old = tuple(ANY if place == edit.site and edit.words else words[place] for place in range(edit.start, edit.end))
        return cls(edit.start - edit.site, old, edit.words)

    @classmethod
    def parse(cls, text: str) -> "Tag":
        """The reverse of `str`."""
        removed, _, new = text.partition(">")
        offset, *old = removed.split()
        return cls(int(offset), tuple(old), tuple(map(intern, new.split())))

    def __str__(self) -> str:
        return " ".join([str(self.offset), *self.old, ">", *self.new])

    def at(self, site: int, words: Sequence[str]) -> Edit | None:
        """The edit that this makes at `site`, if it fits the words there and changes them."""
        offset, old, new = self
        start = site + offset
        end = start + len(old)
        if start < 0 or (old and end > len(words)) or (found := tuple(words[start:end])) == new:
            return None
        for place, wanted in enumerate(old):
            if wanted != ANY and wanted != found[place]:
                return None
        return Edit(site, start, end, new)
