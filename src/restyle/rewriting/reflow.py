"""Keeping the line breaks of a wrapped sentence where a model's changes run over them."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from restyle.rewriting.comparing import changes_between
from restyle.rewriting.edits import Change, apply_changes


def around_breaks(sentence: str, changes: list[Change], breaks: Sequence[int]) -> list[Change] | None:
    """Changes with the same result that leave the spaces at `breaks` alone. None if it has too few words for that."""
    if not any(start <= place < end for start, end, _ in changes for place in breaks):
        return changes
    rewrite = apply_changes(sentence, changes)
    spaces = [place for place, letter in enumerate(rewrite) if letter == " " and 0 < place < len(rewrite) - 1]
    if len(spaces) < len(breaks):
        return None
    chosen = [-1]
    for done, place in enumerate(breaks):
        nearest = bisect_left(spaces, _moved(place, changes))
        chosen.append(min(max(nearest, chosen[-1] + 1), len(spaces) - len(breaks) + done))
    old, new = [-1, *breaks, len(sentence)], [-1, *(spaces[index] for index in chosen[1:]), len(rewrite)]
    return [
        Change(first + 1 + start, first + 1 + end, text)
        for (first, last), (new_first, new_last) in zip(pairwise(old), pairwise(new), strict=True)
        for start, end, text in changes_between(sentence[first + 1 : last], rewrite[new_first + 1 : new_last])
    ]


def _moved(place: int, changes: Sequence[Change]) -> int:
    """Where a place is after the changes. One inside a change stays as far into it, if there is room."""
    shift = 0
    for start, end, text in changes:
        if start <= place < end:
            return shift + start + min(place - start, len(text))
        shift += (len(text) - (end - start)) * (end <= place)
    return place + shift
