"""Words that a rewrite has joined, split or garbled."""

from collections import Counter

import regex

from restyle.guard.quantities import is_quantity
from restyle.guard.words import Words
from restyle.text.english import FUNCTION_WORDS, can_be_a_name, is_common, is_contraction, is_derived, stem

_BROKEN = regex.compile(
    r"""
      \w*\p{Ll}{2}[.!?,]\p{Lu}\w*                                      # two sentences with no space between
    | \w+[ ](?:n't|'(?:s|re|ve|ll|m|d))\b                              # half of a contraction
    | (?i:\b(?:i|you|he|she|it|we|they|that|there)'(?:m|s|d|re|ve|ll))(?=\s*(?:[.!?,;]|$))  # "where they're."
    | \ufffd
    """,
    regex.VERBOSE,
)
_WELL_FORMED = regex.compile(r"[^']+(?:'(?:s|d|ll|ve|re))*|\w+in'|\w+'(?:st|t|er|n|en|all)")


def garbled_word(source: Words, rewrite: Words, *, english: bool, standard: bool) -> str | None:
    """A fault of spelling that the source lacks.

    With `standard`, the style has no spellings of its own, so any new word must be in the dictionary.
    """
    old = set(source.lower)
    if not english:
        joined = {first + second for first, second in zip(source.lower, source.lower[1:], strict=False)}
        spaced = (word for word in rewrite.typed if len(word) > 8 and word.isalpha() and word.lower() not in old)
        return next((word for word in spaced if word.lower() in joined), None)
    if _BROKEN.search(rewrite.text):
        had, has = (Counter(map(str.lower, _BROKEN.findall(words.text))) for words in (source, rewrite))
        if has.total() > had.total():
            return next(iter(has - had))
    for place, word in enumerate(rewrite.lower):
        if word == rewrite.at(place + 1) and word in FUNCTION_WORDS and f"{word} {word}" not in " ".join(source.lower):
            return " ".join(rewrite.typed[place : place + 2])
        if word not in old and word[0].isalpha() and _is_garbled(word, old, standard):
            return rewrite.typed[place]
    return None


def _is_garbled(word: str, old: set[str], standard: bool) -> bool:
    if is_contraction(word) or is_quantity(word) or "." in word:
        return False
    if word.endswith("n't") or not _WELL_FORMED.fullmatch(word):
        return True
    if is_common(word) or can_be_a_name(word := stem(word)) or word in old or f"{word}s" in old:
        return False
    splits = ((word[:cut], word[cut:]) for cut in range(1, len(word)))
    is_joined = any(
        not old.isdisjoint(halves) and all(half in old or (len(half) > 2 and is_common(half)) for half in halves)
        for halves in splits
    )
    return not is_derived(word) and (is_joined or standard)
