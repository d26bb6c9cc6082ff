"""The one check that every rewrite passes before it reaches a user."""

import regex

from restyle.guard.names import changed_name
from restyle.guard.negation import changes_negation
from restyle.guard.quantities import changed_quantity
from restyle.guard.spelling import garbled_word
from restyle.guard.words import Words
from restyle.text.english import is_english

_OPINION = regex.compile(
    r"(?i)(?<![a-z])(?:pos|neg|positive|negative|sentiment|good|bad|great|awful|happy|unhappy|praise|complain\w*"
    r"|(?:un|dis)?(?:satisfied|favou?rable|like[ds]?)|fresh|rotten|stars?)(?![a-z])|^[-+]?\d+$"
)
_STANDARD_SPELLING = ("formal", "neutral", "positive", "negative")
_QUOTATION_MARK = regex.compile(r"""["“”„«»「」]|``|''|(?<!\w)['‘](?=\w[^'‘’]*+(?:['’]\w[^'‘’]*+)*+['’](?!\w))""")


def names_an_opinion(style: str) -> bool:
    """Whether a style's name, or its description, says that it is a sentiment or a rating."""
    return bool(_OPINION.search(style))


def changed_fact(source: str, rewrite: str, to: str, *, opinion: bool) -> str | None:
    """What the rewrite does that no change of style may do, such as "changes a number", or None if it is sound.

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
