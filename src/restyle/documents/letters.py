"""The lines of a letter that are no sentences: its headers, greeting, closing and signature."""

from collections.abc import Iterator

import regex

_NAME = r"[-–—~]? ?\p{Lu}[\w.'’-]*+(?:,? (?:\p{Lu}[\w.'’-]*+|van|von|de|and|&)){0,4}(?<!\p{Ll}{3}\.)"
_HELLO = r"(?i:hi|hello|hey|dear|good (?:morning|afternoon|evening))"
_GOODBYE = (
    r"(?i:(?:many |kind |warm |best |all the |yours )?"
    r"(?:thanks|thank you|thx|regards|cheers|best|sincerely|wishes|love)"
    r"|(?:talk|speak|see you) soon|take care)"
)
_GREETING = regex.compile(rf"\s*(?:[^\s,]++(?: [^\s,]++){{0,3}},|(?:{_HELLO},? |{_GOODBYE}, ){_NAME}[,:!]?)\s*")
_END = r"[ \t]*+(?:\r?\n|\Z)"
_SENTENCE_WORD = r"(?i:i|im|i'm|ill|it|its|we|you|u|is|are|was|this|\w+n'?t|p\.?s)"
_DETAILS = rf"(?:[ \t]*+(?!--{_END}|.*\b{_SENTENCE_WORD}(?: |$))\S.{{0,79}}?{_END}){{0,8}}+"
"""A title, a firm, a telephone number and the like."""
_FRAMES = (
    rf"(?<=\n)[ \t]*+(?:\S++(?: \S++){{0,7}}(?<=,)|{_GOODBYE}[.!]?){_END}(?:{_END})?[ \t]*+{_NAME}{_END}{_DETAILS}",
    rf"(?<=\n)[ \t]*+{_GOODBYE}[,.!]?{_END}\p{{Ll}}++{_END}{_DETAILS}\s*+\Z",
    rf"(?<=\n)--{_END}(?:[ \t]*+\S.*+(?:\n|\Z)){{0,10}}+",
    rf"(?<=\n[ \t]*\r?\n){_NAME}{_END}{_DETAILS}\s*+\Z",
    r"(?<=\A|\n)(?:(?:From|To|Cc|Bcc|Date|Sent|Subject|Reply-To|[A-Z]\w*(?:-\w+)+): .*+(?:\n|\Z)){2,}",
    rf"(?<=\A|\n)On .{{1,200}}(?:\n.{{0,100}})?\bwrote:{_END}",
)
_FRAME = regex.compile("|".join(_FRAMES), regex.MULTILINE)


def is_greeting(line: str) -> bool:
    """Whether the line is such as "Hi Sam" or "Cheers, Tom", or has at most four words and ends in its only comma."""
    return bool(_GREETING.fullmatch(line))


def frame_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the headers, the lines that introduce a quotation, and each closing with its signature lie."""
    return (found.span() for found in _FRAME.finditer(text))
