"""Finding a table's columns by name."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from restyle.files.source import Source

HEAD = 50
"""The columns must be named within this many lines."""


def column_key(name: str) -> str:
    """Equal for names that differ only in case and spacing."""
    return " ".join(name.casefold().split())


class Column(NamedTuple):
    """A column that a table must have."""

    choices: Sequence[Sequence[str]]
    """Groups of the names that it may go by. The first group that the table has a name of decides."""
    option: str
    """What a user sets to name it."""

    def matches(self, names: Iterable[str]) -> list[str]:
        """The table's names that it could be."""
        groups = ([name for name in names if column_key(name) in map(column_key, group)] for group in self.choices)
        return next(filter(None, groups), [])

    def fault(self, names: Sequence[str]) -> str | None:
        """Why it is not just one of `names`."""
        if len(found := self.matches(names)) > 1:
            return f"the columns {listed(found)} could each be meant. Rename one, or choose with {self.option}"
        if not found:
            wanted = " or ".join(f"'{name}'" for name in self.choices[0])
            return f"no column is named {wanted}, among {listed(names)}. Add a header, or choose with {self.option}"
        return None


def find_columns(source: Source, line: int, names: Sequence[str], wanted: Sequence[Column]) -> list[str]:
    """Which of the `names`, from the header on that line, each wanted column has."""
    for column in wanted:
        if fault := column.fault(names):
            raise source.error(line, fault)
    return [column.matches(names)[0] for column in wanted]


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"'{name[:40]}'" for name in names[:20]) + (" and more" if len(names) > 20 else "")
