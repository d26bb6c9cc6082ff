"""What is known of an English word: whether it exists, and whether it can be a name."""

from collections.abc import Mapping, Sequence
from functools import cache

import regex

from restyle.text.tokens import WordMemory


def word_set(words: str) -> frozenset[str]:
    """Return the words of a list that is written with spaces."""
    return frozenset(words.split())


DETERMINERS = word_set("a an the this that these those my your ur his her its our their some any no every each such")
PREPOSITIONS = word_set("about at by for from in into of on to with without near via over under")
PRONOUNS = word_set("i me you u he him she her it we us they them who what there here")
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | PRONOUNS
    | word_set("am is are was were be been do does did have has had will would can could may might must shall should")
    | word_set("and but or nor so if as than then not cannot yes very too all")
)
CHAT_WORDS = word_set(
    "afaik aight alot asap atm aw bc bf bff brb bro bruh btw coz cuz cya def dude dunno eh em fam fav fave ffs fml "
    "fwiw fyi gf gimme gonna gotcha gotta gtg ha haha hehe hey hi hmm huh idc idk iirc ikr imho imma imo irl jk k "
    "kinda kk lemme lil lmao lmfao lmk lol meh n nah naw ngl nope np nvm obvs oh ok okay omfg omg omw oops outta "
    "pic pics pls plz ppl prob prolly r rn rofl smh sorta sry stfu sup tbh tho thru thx ttyl ty tysm ugh uh um "
    "veggie veggies w wanna wassup whoa woah wow wtf wth xd xoxo y ya yall yay yeah yep yo yolo yuck yum yup"
)
"""Abbreviations and interjections that people type, and that a dictionary lacks or takes for names."""
_CONTRACTION = regex.compile(
    r"(?:do|does|did|is|are|was|were|has|have|had|would|could|should|must|might|need|ca|wo|sha|ai)n'?t"
    r"|(?:i|you|he|she|it|we|they|that|there|who|what)'?(?:m|s|d|re|ve|ll)|y'all|ma'am|o'clock"
)
_CLITIC = regex.compile(r"(?:'(?:m|s|d|ll|ve|re))+$")
_AFFIXED = regex.compile(r"(?:un|non|over|under|mis)?(.{4,}?)(?:ly|less|ness|ful|ish)?")
_LEAST_KNOWN = 0.6


@cache
def _lemmas() -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory  # It takes 0.2 seconds, which many calls never need.

    return DefaultDictionaryFactory().get_dictionary("en")


def stem(word: str) -> str:
    """Return a lower-case word without its possessive or its contracted verb."""
    return str(_CLITIC.sub("", word)) if "'" in word else word


def is_contraction(word: str) -> bool:
    """Return whether a lower-case word is a contraction of a pronoun or a negation, with or without its apostrophe."""
    return bool(_CONTRACTION.fullmatch(word))


def _is_common(word: str) -> bool:
    if word in FUNCTION_WORDS or word in CHAT_WORDS or is_contraction(word):
        return True
    return _lemmas().get(stem(word), "").islower()


def _can_be_a_name(word: str) -> bool:
    return word not in FUNCTION_WORDS and (word.capitalize() in _lemmas() or word.upper() in _lemmas())


is_common = WordMemory(_is_common).__getitem__
"""Whether a lower-case word is an ordinary word of English."""
can_be_a_name = WordMemory(_can_be_a_name).__getitem__
"""Whether the dictionary has a lower-case word as a name, as it has "sarah", and also "mark"."""


def is_derived(word: str) -> bool:
    """Return whether a lower-case word, listed or not, is an ordinary one with a usual prefix or suffix."""
    parts = _AFFIXED.fullmatch(word)
    return bool(parts and is_common(parts[1]))


def is_english(words: Sequence[str]) -> bool:
    """Return whether most of these lower-case words are English ones."""
    spelt = [word for word in words if word[0].isalpha() and word[-1].isalpha()]
    known = sum(is_common(word) or can_be_a_name(word) for word in spelt)
    return known >= _LEAST_KNOWN * len(spelt) or (len(spelt) - known == 1 and not FUNCTION_WORDS.isdisjoint(spelt))
