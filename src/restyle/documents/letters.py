"""The lines of a letter that are no sentences: its headers, greeting, closing and signature."""

from collections.abc import Iterator

import regex

_GREETING = r"[^\s,]++(?: [^\s,]++){0,3},"
_IS_GREETING = regex.compile(rf"\s*{_GREETING}\s*")
_END = r"[ \t]*+(?:\r?\n|\Z)"
_CLOSING = (
    rf"{_GREETING}|--|(?i:(?:many |kind |warm |best |all the |yours )?"
    r"(?:thanks|thank you|thx|regards|cheers|best|sincerely|wishes|love)[.!]?)"
)
_NAME = r"[-–—~]? ?(?:\p{Lu}[\w.'’-]*+,?(?: \p{L}[\w.'’-]*+,?){0,4}(?<!\p{Ll}{3}\.)|\p{Ll}++)"
_FULL_NAME = r"\p{Lu}[\w'’-]*+(?: \p{Lu}[\w.'’-]*+){0,2}(?<!\.)"
_DETAILS = rf"(?:[ \t]*+(?!P\.?S\b)\S.{{0,79}}?{_END}){{0,8}}+"
_FRAME = regex.compile(
    rf"""
    (?<=\n)[ \t]*+(?:{_CLOSING}){_END}(?:{_END})?[ \t]*+{_NAME}{_END}{_DETAILS}(?={_END}|P\.?S\b)
    | (?<=\n[ \t]*\r?\n){_FULL_NAME}{_END}(?:[ \t]*+\S.{{0,79}}?(?<![.!?]){_END}){{0,8}}+\s*+\Z
    | (?<=\A|\n)(?:(?:From|To|Cc|Bcc|Date|Sent|Subject|Reply-To|[A-Z]\w*(?:-\w+)+):[ ].*+(?:\n|\Z)){{2,}}
    | (?<=\A|\n)On[ ].{{1,200}}(?:\n.{{0,100}})?\bwrote:{_END}
    """.replace("\n    | ", "|").strip()
)


def is_greeting(line: str) -> bool:
    """Whether the line has at most four words and ends in its only comma, as "Dear Sam," and "Best wishes," do."""
    return bool(_IS_GREETING.fullmatch(line))


def frame_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the headers, the lines that introduce a quotation, and each closing with its signature lie."""
    return (found.span() for found in _FRAME.finditer(text))
