"""Hiding capitals from a network that has seldom seen them, and giving them back to its changes."""

import regex

from restyle.rewriting.edits import Change

_SHOUTED = regex.compile(r"(?<![\w'])[A-Z][A-Z']*[A-Z](?!\w)")


def without_shouting(text: str) -> str:
    """Of the same length. The first letter stays as it is."""
    return text[:1] + _SHOUTED.sub(lambda word: word[0].lower(), text)[1:]


def with_shouting(change: Change, typed: str, calm: str) -> Change:
    """A change to `calm`, in capitals if what it replaces was typed in them."""
    old = typed[change.start : change.end]
    shouted = typed != calm and (typed.isupper() or (old.isupper() and old != calm[change.start : change.end]))
    return change._replace(text=change.text.upper()) if shouted else change
