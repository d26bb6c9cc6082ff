"""The part that each character of a document plays. A parser gives one role a character, in a bytearray."""

from enum import IntEnum


class Role(IntEnum):
    BOUNDARY = 0
    """No prose, and no sentence runs across it: a code block, a bullet, the gap between two paragraphs."""
    PROSE = 1
    HIDDEN = 2
    """It only formats the words beside it, as the marks of emphasis do."""
    OPAQUE = 3
    """It stands for a thing inside a sentence, as inline code does."""
    BREAK = 4
    """A line break inside a paragraph, with the spaces around it."""
    WRAP = 5
    """A break that a sentence runs over."""


def assign(roles: bytearray, start: int, end: int, role: Role) -> None:
    """Give the characters from `start` up to `end` that role."""
    roles[start:end] = bytes([role]) * (end - start)
