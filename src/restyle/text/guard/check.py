"""The check that every rewrite passes before it reaches a user, with its rules for negation and for garbled words."""

from collections import Counter

import regex

from restyle.text.english import (
    FUNCTION_WORDS,
    can_be_a_name,
    is_common,
    is_contraction,
    is_derived,
    is_english,
    stem,
    word_set,
)
from restyle.text.guard.names import changed_name
from restyle.text.guard.quantities import changed_quantity, is_quantity
from restyle.text.guard.words import Words

_DENIAL = regex.compile(
    r"\b(?:not|no+|never|nvr|none|nobody|noone|nothin[g']?|nowhere|neither|cannot|without|w/o|unable|unavailable"
    r"|unaware|unsure|hardly|barely|nope|nah|idk|idc|dunno|dnt|cnt|np"
    r"|(?:do|does|did|is|are|was|were|has|have|had|would|could|should|must|might|need|ca|wo|sha|ai) ?n'?t"
    r"|(?:fuck|bugger|sod) all(?! (?:of|the|these|those|you))|jack shit)\b"
    r"|^\W*(?:like|the) (?:hell|fuck) (?:i|you|he|she|it|we|they|that)\b"
    r"|(?<!\b(?:in|on|up|of|off|kiss) )\bmy (?:ass|arse)\W*$"
)
"""These include the oaths by which people deny, as in "like hell I will"."""
_CLAUSE_END = regex.compile(r"[,;:.!?]|\b(?:and|but|or|because|cuz|coz|cos|bc|so|if|when|though)\b")
_YES = word_set("yes yeah yea yep yup yah")
_ASSENT = word_set("ok okay k kk sure ya indeed certainly absolutely right")
_NO = regex.compile(
    r"(?:^|[,.!?] )\W*(?:(?:oh|um|well|hell|fuck) )?(?:(?:nope|nah|naw)\b|no+\b"
    r"(?=\s*(?:[^\w\s-]|$)| (?:i|im|ive|we|he|hes|she|shes|it|its|u|you|they|that|thats|not|dont|thanks|thank)\b))"
)
_ECHO = regex.compile(r"no+|never|nvr|none|nobody|noone|nothin.?|nowhere|neither|hardly|barely")
"""After another denial these only repeat it, as in "I don't know nothing"."""
_PREFIXED = regex.compile(r"\b(?:un|dis|im|in|ir|il|non-?)([a-z]{4,})\b")


def changes_negation(source: Words, rewrite: Words) -> bool:
    """Return whether a yes, a no or a denial comes, goes or moves to another clause."""
    said, says = (not _YES.isdisjoint(words.lower) for words in (source, rewrite))
    if said != says and _ASSENT.isdisjoint((rewrite if said else source).lower):
        return True
    if bool(_NO.search(source.text.lower())) != bool(_NO.search(rewrite.text.lower())):
        return True
    before, after = _denials(source, rewrite), _denials(rewrite, source)
    return before != after if len(before) == len(after) else sum(before) != sum(after)


def _denials(words: Words, other: Words) -> list[int]:
    """Count each clause's denials. "unlikely" is one where the other sentence has "likely" in its place."""

    def spelt_out(word: "regex.Match[str]") -> str:
        return f"not {word[1]}" if word[1] in other.lower and word[0] not in other.lower else word[0]

    text = _PREFIXED.sub(spelt_out, _NO.sub(" ", words.text.lower()))
    found = (_DENIAL.findall(part) for part in _CLAUSE_END.split(text) if part.strip())
    return [len(own[:1]) + sum(not _ECHO.fullmatch(word) for word in own[1:]) for own in found]


def denies(text: str) -> bool:
    """Return whether the text has a negation."""
    return bool(_DENIAL.search(text.lower().replace("’", "'")))


_BROKEN = regex.compile(
    r"""
      \w*\p{Ll}{2}[.!?,]\p{Lu}\w*                                      # two sentences with no space between
    | \w+[ ](?:n't|'(?:s|re|ve|ll|m|d))\b                              # half of a contraction
    | (?i:\b(?:i|you|he|she|it|we|they|that|there)'(?:m|s|d|re|ve|ll))(?=\s*(?:[.!?,;]|$))  # "where they're."
    | \ufffd
    """,
    regex.VERBOSE,
)
_MAY_BE_BROKEN = regex.compile(r"['\ufffd]|[.!?,]\p{Lu}")
"""Most sentences have none of these, and are spared the slower search."""
_WELL_FORMED = regex.compile(r"[^']+(?:'(?:s|d|ll|ve|re))*|\w+in'|\w+'(?:st|t|er|n|en|all)")


def garbled_word(source: Words, rewrite: Words, *, english: bool, standard: bool) -> str | None:
    """Describe a fault of spelling that the source lacks, if there is one.

    With `standard`, the style has no spellings of its own, so any new word must be in the dictionary.
    """
    old = set(source.lower)
    if not english:
        joined = {first + second for first, second in zip(source.lower, source.lower[1:], strict=False)}
        spaced = (word for word in rewrite.typed if len(word) > 8 and word.isalpha() and word.lower() not in old)
        return next((word for word in spaced if word.lower() in joined), None)
    if _MAY_BE_BROKEN.search(rewrite.text):
        had, has = (Counter(map(str.lower, _BROKEN.findall(words.text))) for words in (source, rewrite))
        if has.total() > had.total():
            return next(iter(has - had))
    for place, word in enumerate(rewrite.lower):
        if word in FUNCTION_WORDS and word == rewrite.at(place + 1) and f"{word} {word}" not in " ".join(source.lower):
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


_OPINION = regex.compile(
    r"(?i)(?<![a-z])(?:pos|neg|positive|negative|sentiment|good|bad|great|awful|happy|unhappy|praise|complain\w*"
    r"|(?:un|dis)?(?:satisfied|favou?rable|like[ds])|dislike|^like$|fresh|rotten|stars?)(?![a-z])|^[-+]?\d+$"
)
_POLARITY = regex.compile(r"(?i)\b(?:positive|negative)\b")
_DEGREE = regex.compile(r"(?i)\b(?:very|more|most)\b|\d")
_STANDARD_SPELLING = ("formal", "neutral", "positive", "negative")
_QUOTATION_MARK = regex.compile(r"""["“”„«»「」]|``|''|(?<!\w)['‘](?=\w[^'‘’]*+(?:['’]\w[^'‘’]*+)*+['’](?!\w))""")


def names_an_opinion(style: str) -> bool:
    """Return whether a style's name says that it is a sentiment or a rating."""
    return bool(_OPINION.search(style))


def describes_an_opinion(words: str) -> bool:
    """Return whether a style's description says "positive" or "negative", or is itself an opinion like "very good".

    A mere mention does not count, as in "in good English" or "a polite reply to a complaint".
    """
    return bool(_POLARITY.search(words) or _OPINION.fullmatch(_DEGREE.sub("", words).strip() or words))


def changed_fact(source: str, rewrite: str, to: str, *, opinion: bool) -> str | None:
    """Say what the rewrite does that no change of style may do, such as "changes a number", or return None.

    Where the style is an `opinion`, turning it may add or remove a negation.
    """
    old, new = Words.of(source), Words.of(rewrite)
    english = is_english(old.lower) or is_english(new.lower)
    if len(_QUOTATION_MARK.findall(source)) != len(_QUOTATION_MARK.findall(rewrite)):
        return "loses or adds a quotation mark"
    if kind := changed_quantity(old, new, english=english):
        return f"changes {kind}"
    if word := garbled_word(old, new, english=english, standard=to in _STANDARD_SPELLING):
        return f"joins or garbles words, in '{word}'"
    if name := changed_name(old, new, english=english, opinion=opinion):
        return f"changes what may be a name, '{name}'"
    if english and not opinion and changes_negation(old, new):
        return "changes a yes, a no or a negation"
    return None
