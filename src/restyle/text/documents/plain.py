"""The layout of plain text: sentences wrapped over lines, quotations, and the frame of a letter."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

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
_FROM_A_PHONE = rf"(?:Sent from my|Get Outlook for) \S++(?: \S++){{0,2}}(?<![.!?]){_END}"
_INTRODUCTION = rf"On .{{1,200}}(?:\n.{{0,100}})?\bwrote:{_END}"
_ANOTHERS_MAIL = (
    rf"(?i:-{{2,10}} ?(?:original|forwarded) message ?-{{2,10}}|begin forwarded message:){_END}"
    rf"|(?:_{{8,}}+{_END}\s*+From: |(?=From: .*+\nSent: .*+\nTo: )(?<=\S\s*))"
)
"""What mail programs put above a message that they quote with no `>`. It runs to the end."""
_QUOTING = f"{_INTRODUCTION}|{_ANOTHERS_MAIL}"
_LAST = rf"(?:{_DETAILS}\s*+(?=\Z|{_FROM_A_PHONE}|{_QUOTING})|(?={_QUOTING}))"
"""What may follow the name under a letter, up to the end of the writer's own words."""
_FIELD = (
    r"(?:From|To|Cc|Bcc|Date|Sent|Subject|Sender|Received|References(?=: <)|Importance(?=: \w++\r?$)|[A-Z]\w*(?:-\w+)+)"
)
_FRAMES = (
    rf"(?<=\n)(?:{_ANOTHERS_MAIL})(?s:.*+)",
    rf"(?<=\n)[ \t]*+(?:\S++(?: \S++){{0,7}}(?<=,)|{_GOODBYE}[.!]?){_END}(?:{_END})?[ \t]*+{_NAME}{_END}{_DETAILS}",
    rf"(?<=\n)[ \t]*+{_GOODBYE}[,.!]?{_END}\p{{Ll}}++{_END}{_LAST}",
    r"(?<=\n)-- \r?\n(?:\s*+\S.*+(?:\n|\Z)){0,10}+",
    rf"(?<=\n)--{_END}(?:[ \t]*+\S.*+(?:\n|\Z)){{0,10}}+",
    rf"(?<=\n[ \t]*\r?\n){_NAME}{_END}{_LAST}",
    rf"(?<=\A|\n)(?:{_FIELD}: .*+(?:\n[ \t]++\S.*+){{0,50}}+(?:\n|\Z)){{2,}}",
    rf"(?<=\A|\n)(?:{_INTRODUCTION}|{_FROM_A_PHONE})",
)
_FRAME = regex.compile("|".join(_FRAMES), regex.MULTILINE)
_SAVED_MAIL = regex.compile(
    r"(?i)(?:From \S.*+\n)?(?:[\w-]++:.*+\n(?:[ \t]++\S.*+\n)*+){0,500}?(?:From|MIME-Version): "
)
_ENCODING = regex.compile(r"(?im)^Content-(?:Transfer-Encoding:\s*+(?:quoted-printable|base64)|Type:\s*+multipart/\w+)")
QUOTATION = regex.compile(
    r"""(?<![\w"])"(?=\S)[^"]{1,2000}(?<=\S)"(?!\w)|“[^“”]{1,2000}”|„[^„“”]{1,2000}[“”]|«[^«»]{1,2000}»|「[^「」]{1,2000}」"""
    r"""|(?<![\w'’.!?)])['‘](?!(?:til|till|cause|em|bout|tis|n)\b)(?=\p{L})(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,500}+(?<=\S)['’]"""
)
_MOST_QUOTED_LINES = 6
"""Two marks that are further apart are more likely strays, in a list of texts."""


def is_greeting(line: str) -> bool:
    """Return whether the line is like "Hi Sam" or "Cheers, Tom", or is at most four words and a final comma."""
    return bool(_GREETING.fullmatch(line))


def frame_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where the headers, the lines that introduce a quotation, and each closing with its signature lie."""
    return (found.span() for found in _FRAME.finditer(text))


def mail_encoding(text: str) -> str | None:
    """Return the header which says that a saved mail is encoded or has several parts, if the text is such a mail."""
    found = _SAVED_MAIL.match(text) and _ENCODING.search(text)
    return " ".join(found[0].split()) if found else None


def quotes_across_lines(text: str) -> bool:
    """Return whether a quotation opens on one line and closes a few lines on. An inch mark closes none."""
    quotations = (found[0] for found in QUOTATION.finditer(text))
    return any(0 < each.count("\n") < _MOST_QUOTED_LINES and not each[-2].isdigit() for each in quotations)


_ENDED = regex.compile(
    r"(?<!\b(?:Dr|Mrs?|Ms|Prof|St|vs|e\.g|i\.e))[.!?…:。！？][\p{Pe}\p{Pf}\"'*_]*\s*$", regex.REVERSE
)
_NEEDS_A_NOUN = r"the|an?|of|to|and|or|but|my|your|our|their|from|with|at|by|than"
_NEEDS_MORE = (
    r"not|is|are|was|were|am|be|been|has|have|had|will|would|could|should|can|must|\w+n['’]t|\w+['’](?:re|ve|ll|m)|"
    r"gonna|wanna|gotta|very|really|quite|so|too|in|on|for|as|if|that|because|when|which|i|we|they|he|she|no|never"
)
_OPEN = regex.compile(rf"(?i)(?<![\w'’])(?:{_NEEDS_A_NOUN})\s*$", regex.REVERSE)
_UNFINISHED = regex.compile(rf"(?i)(?:(?<![\w'’])(?:{_NEEDS_MORE})|[,;])\s*$", regex.REVERSE)
_NEW_SUBJECT = regex.compile(r"(?i)\W*(?:i|im|ive|my|we|it'?s|this|why|what|don'?t|can'?t|just|lol|omg|thanks)\b")
_CONTINUATION = regex.compile(r"\s*(?:to|of|and|or|than|with|which)\b")
_FIRST_LETTER = regex.compile(r"[\p{L}\p{N}]")
_INNER_END = regex.compile(r"\w[.!?] +\w")
_NARROWEST, _USUAL, _WIDEST = 24, 60, 130
"""The margins, in characters, at which people and programs wrap text."""
_LEAST_SHARE = 0.6
"""This share of the possible wraps must look like wraps. In a list of texts, a few do by chance."""
_MOST_RAGGED_LINES = 12
"""A longer run of lines with no common margin is a list of texts."""


def wraps(lines: Sequence[str], *, certain: bool) -> list[bool]:
    """Return whether a sentence runs over each break between the lines of a paragraph.

    With `certain`, the lines are known to be a paragraph, and not a text each.
    """
    ended = [bool(_ENDED.search(line)) for line in lines]
    could = [
        not is_end and _has_letters(line, after) and not (is_greeting(line) and not (row and _is_lower(after)))
        for row, ((line, after), is_end) in enumerate(zip(pairwise(lines), ended, strict=False))
    ]
    if certain or _is_filled(lines, ended):
        return could
    if len(lines) > _MOST_RAGGED_LINES:
        return [False] * len(could)
    found = [may and _runs_on(lines, ended, row) for row, may in enumerate(could)]
    return found if sum(found) >= _LEAST_SHARE * sum(could) else [False] * len(could)


def _has_letters(line: str, after: str) -> bool:
    return any(map(str.isalpha, line)) and bool(_FIRST_LETTER.search(after))


def _is_lower(line: str) -> bool:
    return bool((first := _FIRST_LETTER.search(line)) and first[0].islower())


def _is_filled(lines: Sequence[str], ended: Sequence[bool]) -> bool:
    """Return whether each line was broken where its next word would have passed a common margin."""
    width, pairs = (
        max(map(len, lines)),
        [pair for pair in pairwise(lines) if pair[1].strip() and not is_greeting(pair[0])],
    )
    full = [len(line) + 1 + len(after.split()[0]) > 0.85 * width for line, after in pairs]
    if not _NARROWEST <= width <= _WIDEST or sum(full) < 0.9 * len(full):
        return False
    if len(lines) > _MOST_RAGGED_LINES and 10 * sum(map(bool, map(_INNER_END.search, lines))) < len(lines):
        return False
    if ended[-1]:
        unended = (after for after, is_end in zip(lines[1:], ended, strict=False) if not is_end)
        return width >= _USUAL or any(map(_is_lower, unended))
    return 4 * sum(_is_cut(*pair) for pair in pairs) >= len(pairs)


def _is_cut(line: str, after: str) -> bool:
    """Return whether a word on one side of the break needs one on the other."""
    if _OPEN.search(line) or _CONTINUATION.match(after):
        return True
    is_open = bool(_UNFINISHED.search(line)) and (line.rstrip()[-1] in ",;" or not _NEW_SUBJECT.match(after))
    return is_open and (_is_lower(after) or line.isupper())


def is_unfinished(line: str) -> bool:
    """Return whether the line stops at a word that needs another."""
    return bool(_OPEN.search(line) or _UNFINISHED.search(line))


def _runs_on(lines: Sequence[str], ended: Sequence[bool], row: int) -> bool:
    """Return whether the break cuts a phrase, or lies inside a sentence that has a capital and an end."""
    if (is_cut := _is_cut(lines[row], lines[row + 1])) or not _is_lower(lines[row + 1]):
        return is_cut
    first, last = row, row + 1
    while first and _is_lower(lines[first]) and not ended[first - 1]:
        first -= 1
    while not (ended[last] or _INNER_END.search(lines[last])) and last + 1 < len(lines) and _is_lower(lines[last + 1]):
        last += 1
    return not _is_lower(lines[first]) and bool(ended[last] or _INNER_END.search(lines[last]))
