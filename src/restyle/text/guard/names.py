"""The names that a rewrite loses, adds or swaps, whether or not they were typed with capitals."""

from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

import regex

from restyle.text.english import (
    CHAT_WORDS,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    can_be_a_name,
    is_common,
    is_contraction,
    is_derived,
    stem,
    word_set,
)
from restyle.text.guard.quantities import is_quantity
from restyle.text.guard.words import Words
from restyle.text.masking import STAND_IN

_NO_NAMES = word_set("im ive id ill sie ihnen ihr ihre ihrem ihren ihrer ihres lei usted ustedes anda вы вас вам ваш")
"""Pronouns that take a capital: those of "I", and the polite ones that a change of formality is meant to change."""
_OATHS = word_set("god gosh jesus christ jeez geez hell lord")
_PROFANE = regex.compile(r"fu?c?k|sh[i1]t|a[sr]se?h|ass$|^ass|dick|cunt|tard|bitch|damn|dumb|crap|cock|douche|[*$@]")
_BEFORE_A_NAME = PREPOSITIONS | word_set("tell told ask asked call called meet met thank thanks thx hi hey hello dear")
_NO_SUBJECTS = word_set(
    "just still sorry also def never maybe please well now guys folks people stuff how why when where"
)
_ACTS = regex.compile(r"(?:ca|wo|does|did|is|was|has)n'?t|said|says|told|wants|needs|thinks|called|has|will|wanna")
_BEFORE_A_VERDICT = word_set("is are was were very so too really quite pretty")
_AFTER_A_NAME = regex.compile(r"is|was|has|had|and|n|will|can|did|does|said|says|told|took|gave|left|\w\w+ed|\w+n'?t")
_CAMEL_CASE = regex.compile(r"\p{Lu}?\p{Ll}+\p{Lu}\p{Ll}*")
_STRETCHED = regex.compile(r"(.)\1+")
_LEAST_LIKENESS = 0.7


def changed_name(source: Words, rewrite: Words, *, english: bool, opinion: bool) -> str | None:
    """Return a name that only one of the two has, or that has changed places with another."""
    old, new = (list(map(stem, words.lower)) for words in (source, rewrite))
    kept = set(old).intersection(new)
    added = [word for word in new if word not in kept]
    for place, (word, typed) in enumerate(zip(old, source.typed, strict=True)):
        is_lowered = not typed.islower() and new.count(word) == 1 and rewrite.typed[new.index(word)].islower()
        loses_capital = is_lowered and _has_a_names_capital(source, place)
        if loses_capital or (word not in kept and _is_name(source, place, english, opinion, added)):
            return source.typed[place]
    for place, word in enumerate(new):
        if english and word not in kept and _is_new_name(rewrite, place):
            return rewrite.typed[place]
    if [word for word in old if word in kept] == [word for word in new if word in kept]:
        return None
    names = {word: None for place, word in enumerate(old) if word in kept and _is_name(source, place, english, opinion)}
    moved = (ours for ours, theirs in zip(names, sorted(names, key=new.index), strict=True) if ours != theirs)
    return next((source.typed[old.index(word)] for word in moved), None)


def _has_a_names_capital(words: Words, place: int) -> bool:
    """Return whether a capital marks a name. It does not at a sentence's start, in all capitals, or in a title.

    A sentence can also start after the handles of those whom it answers.
    """
    typed, before = words.typed[place], words.at(place - 1)
    if typed.islower() or len(stem(words.lower[place])) < 2 or words.lower[place] in _NO_NAMES:
        return False
    if _CAMEL_CASE.fullmatch(typed):
        return True
    if set(words.typed[:place]) == {STAND_IN} and is_common(words.lower[place]):
        return False
    capitals, spelt = (sum(test(word[0]) for word in words.typed) for test in (str.isupper, str.isalpha))
    is_title = capitals > 4 and 2 * capitals > spelt + 1
    return typed[0].isupper() and not typed.isupper() and (before[-1:].isalnum() or before == ",") and not is_title


def _is_name(words: Words, place: int, english: bool, opinion: bool, added: Sequence[str] = ()) -> bool:
    word = stem(words.lower[place])
    if not word[0].isalpha() or is_quantity(word):
        return False
    if _has_a_names_capital(words, place):
        return True
    if not english or is_contraction(word) or len(word) < 2 or word in CHAT_WORDS or word in _OATHS:
        return False
    if _is_a_person(words, place):
        return True
    if is_common(word):
        return can_be_a_name(word) and _stands_as_a_name(words, place, opinion)
    if can_be_a_name(word) and len(word) > 3:
        return True
    if opinion and words.at(place - 1) in _BEFORE_A_VERDICT:
        return False
    return not (_PROFANE.search(word) or is_derived(word) or _is_stretched(word) or _is_respelt(word, added))


def _is_a_person(words: Words, place: int) -> bool:
    """Return whether the word stands where few but names do, as "rob" does in "rob cant come" and "tell rob"."""
    word, before, after = words.at(place), words.at(place - 1), words.at(place + 1)
    if (
        word in FUNCTION_WORDS
        or word in _NO_SUBJECTS
        or word.endswith(("ly", "one", "body", "thing"))
        or _PROFANE.search(word)
    ):
        return False
    is_subject = (not before.isalpha() or before in CHAT_WORDS) and bool(_ACTS.fullmatch(after))
    return is_subject or before in ("tell", "told", "ask", "asked", "dear")


def _stands_as_a_name(words: Words, place: int, opinion: bool) -> bool:
    """Return whether a word like "mark" is a name. Opinions swap such words, so it must stand where names do."""
    before, after = words.at(place - 1), words.at(place + 1)
    if before in DETERMINERS:
        return False
    is_subject = not before.isalpha() and bool(_AFTER_A_NAME.fullmatch(after)) and (after != "and" or not opinion)
    is_called = not opinion and (
        before in (",", "and", "n") or after.endswith("s") or bool(_AFTER_A_NAME.fullmatch(after))
    )
    is_object = before in _BEFORE_A_NAME and (not opinion or not after.isalpha() or after in FUNCTION_WORDS)
    return is_subject or is_called or is_object or words.lower[place].endswith("'s")


def _is_new_name(words: Words, place: int) -> bool:
    word = stem(words.lower[place])
    if not word[0].isalpha() or is_quantity(word) or word in CHAT_WORDS or is_contraction(word):
        return False
    return _has_a_names_capital(words, place) or (len(word) > 3 and can_be_a_name(word) and not is_common(word))


def _is_stretched(word: str) -> bool:
    """Return whether it repeats letters, as "sooo" and "hahaha" do."""
    shorter = {_STRETCHED.sub(r"\1", word), _STRETCHED.sub(r"\1\1", word), regex.sub(r"(..)\1+.?$", r"\1", word)}
    return bool(regex.search(r"(.)\1\1|(..)\2", word)) and any(map(is_common, shorter))


def _is_respelt(word: str, added: Collection[str]) -> bool:
    """Return whether ordinary new words spell it out or mend it, as "meeting" does "mtg"."""
    ordinary = [new for new in added if is_common(new)]
    for place, new in enumerate(ordinary):
        letters = iter("".join(ordinary[place : place + 3]))
        if new[0] == word[0] and all(letter in letters for letter in word.rstrip("z")):
            return True
    return any(SequenceMatcher(None, word, new).ratio() >= _LEAST_LIKENESS for new in ordinary)
