"""Training pairs, as JSON Lines that a user can read, correct and name as a teacher."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from restyle.store.atomic import read_stored_lines, write_lines


class Pair(NamedTuple):
    """A text of one style, and its rewrite in the style `to`. Both are as typed."""

    source: str
    target: str
    style: str
    to: str

    def reversed(self) -> "Pair":
        return Pair(self.target, self.source, self.to, self.style)


def with_opposites(pairs: Sequence[Pair]) -> list[Pair]:
    """A direction that has no pairs takes those of its opposite, reversed."""
    directions = {(pair.style, pair.to) for pair in pairs}
    return [*pairs, *(pair.reversed() for pair in pairs if (pair.to, pair.style) not in directions)]


def save_pairs(pairs: Iterable[Pair], path: Path) -> None:
    write_lines(path, (json.dumps(pair._asdict(), ensure_ascii=False) for pair in pairs))


def load_pairs(path: Path) -> list[Pair]:
    return [Pair(**json.loads(line)) for line in read_stored_lines(path)]
