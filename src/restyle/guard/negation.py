"""Whether an English sentence affirms or denies."""

import regex

from restyle.guard.words import Words
from restyle.text.english import word_set

_DENIAL = regex.compile(
    r"\b(?:not|no+|never|nvr|none|nobody|noone|nothin[g']?|nowhere|neither|cannot|without|w/o|unable|unavailable"
    r"|unaware|unsure|hardly|barely|nope|nah|idk|idc|dunno|dnt|cnt|np"
    r"|(?:do|does|did|is|are|was|were|has|have|had|would|could|should|must|might|need|ca|wo|sha|ai) ?n'?t"
    r"|(?:fuck|bugger|sod) all(?! (?:of|the|these|those|you))|jack shit)\b"
    r"|^\W*(?:like|the) (?:hell|fuck) (?:i|you|he|she|it|we|they|that)\b"
    r"|(?<!\b(?:in|on|up|of|off|kiss) )\bmy (?:ass|arse)\W*$"
)
"""Also the oaths by which people deny, as in "like hell I will"."""
_CLAUSE_END = regex.compile(r"[,;:.!?]|\b(?:and|but|or|because|cuz|so|if|when|though)\b")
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
    """Whether a yes, a no or a denial comes, goes or moves to another clause."""
    said, says = (not _YES.isdisjoint(words.lower) for words in (source, rewrite))
    if said != says and _ASSENT.isdisjoint((rewrite if said else source).lower):
        return True
    if bool(_NO.search(source.text.lower())) != bool(_NO.search(rewrite.text.lower())):
        return True
    before, after = _denials(source, rewrite), _denials(rewrite, source)
    return before != after if len(before) == len(after) else sum(before) != sum(after)


def _denials(words: Words, other: Words) -> list[int]:
    """How many each clause has. A word such as "unlikely" is one where the other sentence has "likely" in its place."""

    def spelt_out(word: "regex.Match[str]") -> str:
        return f"not {word[1]}" if word[1] in other.lower and word[0] not in other.lower else word[0]

    text = _PREFIXED.sub(spelt_out, _NO.sub(" ", words.text.lower()))
    found = (_DENIAL.findall(part) for part in _CLAUSE_END.split(text) if part.strip())
    return [len(own[:1]) + sum(not _ECHO.fullmatch(word) for word in own[1:]) for own in found]


def denies(text: str) -> bool:
    """Whether the text has a negation."""
    return bool(_DENIAL.search(text.lower().replace("’", "'")))
