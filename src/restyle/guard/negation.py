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
    r"(?:^|[,.!?] )\W*(?:(?:oh|um|well|hell|fuck) )?(?:no+|nope|nah)\b(?=\s*(?:[^\w\s-]|$)| (?:i|we)\b)"
)


def changes_negation(source: Words, rewrite: Words) -> bool:
    """Whether a yes, a no or a denial comes, goes or moves to another clause."""
    said, says = (not _YES.isdisjoint(words.lower) for words in (source, rewrite))
    if said != says and _ASSENT.isdisjoint((rewrite if said else source).lower):
        return True
    old, new = (words.text.lower() for words in (source, rewrite))
    if bool(_NO.search(old)) != bool(_NO.search(new)):
        return True
    # Two denials in one clause are one, as in "I don't know nothing".
    before, after = ([len(_DENIAL.findall(part)) for part in _clauses(_NO.sub(" ", text))] for text in (old, new))
    if len(before) == len(after):
        return list(map(bool, before)) != list(map(bool, after))
    return sum(before) != sum(after) and sum(map(bool, before)) != sum(map(bool, after))


def denies(text: str) -> bool:
    """Whether the text has a negation."""
    return bool(_DENIAL.search(text.lower().replace("’", "'")))


def _clauses(text: str) -> list[str]:
    return [part for part in _CLAUSE_END.split(text) if part.strip()]
