"""Cutting a text into passages, which can each be rewritten without the others."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from restyle.core.errors import RestyleError
from restyle.text.documents.markup import Role, assign, bbcode_blocks, html_spans, read_markdown
from restyle.text.documents.plain import (
    frame_spans,
    is_greeting,
    is_unfinished,
    mail_encoding,
    quotes_across_lines,
    wraps,
)

Layout = Literal["auto", "lines", "document"]
Syntax = Literal["line", "markdown", "html"]
HEAD = 1_000_000
"""A text's layout is told from this many characters at its start."""
MAX_DOCUMENT = 20_000_000
"""The most characters in a document, which is held in memory whole."""

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ENDING = re.compile(r"\r\n?|\n")
_LONE_CR = re.compile(r"\r(?!\n)")
_BREAK = re.compile(r"[ \t]*+(?:\r\n?|\n)[ \t]*+")
_SPACED_BREAK = re.compile(rf"(?<![ \t])(?:{_BREAK.pattern})+")
_PAGE = re.compile(r"\s*<(?:!doctype|\?xml|\?php|html)", re.IGNORECASE)
_FRAGMENT = re.compile(
    r"\s*<(?:!--|(?:article|aside|blockquote|body|center|details|div|dl|figure|footer|form|h[1-6]|head|header|li|link"
    r"|main|meta|nav|[ou]l|p|pre|script|section|style|svg|table|template|textarea|title)[\s/>])",
    re.IGNORECASE,
)
_TEMPLATE_TAGS = re.compile(r"(?:\s*+\{[{%#][^{}]*+\}\}?)+")
_OPENS_A_DOCUMENT = re.compile(r"\A\s*(?:---|\+\+\+|#{1,6} |\{%|From: )|^ *(?:```|~~~)", re.MULTILINE)
_MARKDOWN_BLOCK = re.compile(r"^(?:```|~~~|#{1,6} )", re.MULTILINE)
_FENCE_AFTER_WORDS = re.compile(r"^[ \t>*+-]*+[^`\n]++(```\w*+\r?\n(?:[^`]|`(?!``))*+```)(?!\w)", re.MULTILINE)
"""Chat programs let a block of code open at the end of a line of prose, which Markdown does not."""
_SIDE_BY_SIDE = re.compile(r"</(a|span)><\1\b", re.IGNORECASE)
"""Two links or spans with no space between them are laid out apart."""
_LONG_RUN = re.compile(r"(?:\A|\n[ \t]*\r?\n)(?:[ \t]*+\S[^\n]*+\n){200}")
_ROLE_RUN = re.compile(rb"(.)\1*", re.DOTALL)
_PARAGRAPH = re.compile(rb"[^\0]+")
_BREAKS = re.compile(re.escape(bytes([Role.BREAK])) + rb"+")


class Passage(NamedTuple):
    """One or more whole lines, with their endings."""

    text: str
    roles: bytes | None = None
    """The `Role` of each character. A line that is a text of its own has none."""
    syntax: Syntax = "line"

    def runs(self) -> Iterator[tuple[int, int, Role]]:
        """Yield the start, end and role of each stretch that has one role."""
        return ((*run.span(), Role(run[0][0])) for run in _ROLE_RUN.finditer(self.roles or b""))


def split_lines(text: str) -> list[str]:
    """Return each line with its ending. LF, CRLF and CR all end one."""
    return _LINE.findall(text)


def is_document(text: str) -> bool:
    """Return whether the text has structure, or sentences that span lines. Otherwise each line is its own text."""
    return _parsed(text[:HEAD], certain=False) is not None


def may_be_cut_short(text: str) -> bool:
    """Return whether the text, which is all that a pipe has sent so far, looks like the start of a document."""
    lines = text.strip().splitlines() or [""]
    opens = _OPENS_A_DOCUMENT.search(text) or _PAGE.match(text) or (_FRAGMENT.match(text) and "</" not in lines[0])
    return bool(opens) or is_greeting(lines[0]) or is_unfinished(lines[-1])


def split_passages(text: str, layout: Layout = "auto") -> list[Passage]:
    """Return the passages, which together are the text."""
    if layout not in get_args(Layout):
        raise RestyleError(f"layout is {layout!r:.40}, and must be one of: {', '.join(get_args(Layout))}.")
    if layout != "document" and "\n" not in text and "\r" not in text:
        return [line_passage(text)]
    if layout == "lines" or (layout == "auto" and len(text) > HEAD and not is_document(text)):
        return list(map(line_passage, split_lines(text)))
    if len(text) > MAX_DOCUMENT:
        advice = "Split it or, if each line is a text of its own, give the layout `lines`"
        raise RestyleError(f"A document may have {MAX_DOCUMENT:,} characters, and this one has more. {advice}.")
    if not (parsed := _parsed(text, certain=layout == "document")):
        return list(map(line_passage, split_lines(text)))
    roles, syntax = parsed
    cuts = [found.end() for found in _ENDING.finditer(text) if roles[found.end() - 1] == Role.BOUNDARY]
    ends = dict.fromkeys([0, *cuts, len(text)])
    return [Passage(text[start:end], bytes(roles[start:end]), syntax) for start, end in pairwise(ends)]


def line_passage(line: str) -> Passage:
    """Make a passage of a line that is a text of its own."""
    return Passage(line, bytes(_html_roles(line)), "html") if "<" in line and _is_html(line) else Passage(line)


def _is_html(text: str) -> bool:
    """Return whether the text is HTML. Markdown may start and end with it too, but has headings or fences outside."""
    start = found.end() if (found := _TEMPLATE_TAGS.match(text)) else 0
    if _PAGE.match(text, start):
        return True
    if not (_FRAGMENT.match(text, start) and text.rstrip().endswith((">", "%}", "}}"))):
        return False
    nodes = (span for span in html_spans(text) if span.role == Role.PROSE)
    return not any(_MARKDOWN_BLOCK.search(text, start, end) for start, end, _ in nodes)


def _html_roles(text: str) -> bytearray:
    roles = bytearray().join(bytes([role]) * (end - start) for start, end, role in html_spans(text))
    for found in _SIDE_BY_SIDE.finditer(text):
        roles[found.start()] = Role.BOUNDARY if roles[found.start()] == Role.HIDDEN else roles[found.start()]
    return roles


def _parsed(text: str, *, certain: bool) -> tuple[bytearray, Syntax] | None:
    """Return a document's roles and syntax, or None for a text that is not `certain` to be one and shows no sign."""
    text = _LONE_CR.sub("\n", text)
    if header := mail_encoding(text):
        advice = "Give only its text, as your mail program shows it"
        mail = f"The mail that starts with {split_lines(text[:60])[0].strip()!r}"
        raise RestyleError(f"{mail} was saved with '{header}', and rewriting would damage it. {advice}.")
    if _is_html(text):
        _find_wraps(text, roles := _html_roles(text), certain=True)
        return roles, "html"
    if all(line[0].isspace() for line in split_lines(text)):  # Indented throughout, it is no block of code.
        roles, has_blocks, has_fences = bytearray([Role.PROSE]) * len(text), False, False
    else:
        roles, has_blocks, has_fences = read_markdown(_FENCE_AFTER_WORDS.sub(_without_fences, text))
    tall = [(start, end) for start, end in bbcode_blocks(text) if "\n" in text[start:end]]
    tall += (found.span(1) for found in _FENCE_AFTER_WORDS.finditer(text))
    for start, end in (frame := [*frame_spans(text), *tall]):
        assign(roles, start, end, Role.BOUNDARY)
    _find_wraps(text, roles, certain=certain or has_fences)
    if certain or has_fences or Role.WRAP in roles:
        return roles, "markdown"
    shows_signs = not _LONG_RUN.search(text) and (has_blocks or frame or quotes_across_lines(text))
    return (roles, "markdown") if shows_signs else None


def _without_fences(found: re.Match[str]) -> str:
    """Keep the parser from taking the fence that closes such a block for one that opens another."""
    return found[0].replace("`", "x")


def _find_wraps(text: str, roles: bytearray, *, certain: bool) -> None:
    """Make each line break in prose a boundary, a break or a wrap."""
    for found in _SPACED_BREAK.finditer(text):
        start, end = found.span()
        if roles[start + len(found[0]) - len(found[0].lstrip(" \t"))] in (Role.PROSE, Role.BREAK):
            is_inside = 0 < start < end < len(text) and Role.BOUNDARY not in (roles[start - 1], roles[end])
            assign(roles, start, end, Role.BREAK if is_inside and _BREAK.fullmatch(found[0]) else Role.BOUNDARY)
    for start, end in [paragraph.span() for paragraph in _PARAGRAPH.finditer(roles)]:
        if breaks := [found.span() for found in _BREAKS.finditer(roles, start, end)]:
            edges = [start, *(edge for span in breaks for edge in span), end]
            lines = [text[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True)]
            for span, is_wrap in zip(breaks, wraps(lines, certain=certain), strict=True):
                assign(roles, *span, Role.WRAP if is_wrap else Role.BREAK)
