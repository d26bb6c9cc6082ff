"""Finding the prose in HTML, Markdown and BBCode. A parser gives each character a role, in a bytearray."""

import re
from collections import defaultdict
from enum import IntEnum
from html.parser import HTMLParser
from itertools import accumulate
from typing import Any, NamedTuple

import pyromark
import regex
from pyromark import Options


class Role(IntEnum):
    BOUNDARY = 0
    """No prose, and no sentence runs across it: a code block, a bullet, the gap between two paragraphs."""
    PROSE = 1
    HIDDEN = 2
    """It only formats the words beside it, as the marks of emphasis do."""
    OPAQUE = 3
    """It stands for a thing inside a sentence, as inline code does."""
    BREAK = 4
    """A line break inside a paragraph, with the spaces around it."""
    WRAP = 5
    """A break that a sentence runs over."""


def assign(roles: bytearray, start: int, end: int, role: Role) -> None:
    """Give the characters from `start` up to `end` that role."""
    roles[start:end] = bytes([role]) * (end - start)


_INLINE = {
    *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "data", "del", "dfn", "em", "font", "i", "ins", "mark", "nobr"),
    *("s", "small", "span", "strike", "strong", "sub", "sup", "time", "u", "wbr"),
}
_VOID_THINGS = {"img", "input"}
_KEPT_INLINE = {"code", "kbd", "math", "q", "samp", "svg", "tt", "var"}
_KEPT = _KEPT_INLINE | {
    *("address", "blockquote", "datalist", "iframe", "listing", "pre", "script", "select", "style", "textarea", "xmp"),
}
"""Elements whose content is code, data or another's words."""
_TEMPLATE = re.compile(r"<([?%])(?:(?!\1>|<\1).)*+\1>|<!\[(?:CDATA\[(?:(?!\]\]>|<!\[).)*+\]\]>)?", re.DOTALL)
"""The parser would end these at their first `>`, or raise an error."""


class Span(NamedTuple):
    start: int
    end: int
    role: Role


class _Reader(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__(convert_charrefs=False)
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._kept, self._depth = "", 0
        self.starts: list[tuple[int, Role]] = []

    def _begin(self, role: Role) -> None:
        if self._kept:
            role = Role.OPAQUE if self._kept in _KEPT_INLINE else Role.BOUNDARY
        line, column = self.getpos()
        self.starts.append((self._line_starts[line - 1] + column, role))

    def _tag(self, tag: str) -> None:
        self._begin(Role.HIDDEN if tag in _INLINE else Role.OPAQUE if tag in _VOID_THINGS else Role.BOUNDARY)

    def handle_starttag(self, tag: str, _attributes: object) -> None:
        if tag == (self._kept or tag) and tag in _KEPT:
            self._kept, self._depth = tag, self._depth + 1
        self._tag(tag)

    def handle_endtag(self, tag: str) -> None:
        self._tag(tag)
        if tag == self._kept:
            self._depth -= 1
            self._kept = tag if self._depth else ""

    def handle_data(self, _data: str) -> None:
        self._begin(Role.PROSE)

    def handle_comment(self, _data: str) -> None:
        self._begin(Role.HIDDEN)

    def handle_decl(self, _declaration: str) -> None:
        self._begin(Role.BOUNDARY)

    def handle_pi(self, _instruction: str) -> None:
        self._begin(Role.BOUNDARY)


def html_spans(text: str) -> list[Span]:
    """Split the whole text into spans, in order. What follows an unclosed tag or comment is no prose."""
    # The lengths stay the same. Without entities, a text node reaches the reader whole and as it was typed.
    plain = _TEMPLATE.sub(lambda found: f"<?{'x' * (len(found[0]) - 3)}>", text).replace("&", "x")
    reader = _Reader(plain)
    reader.feed(plain)  # Closing the parser would take quadratic time on unfinished tags.
    starts = [*reader.starts, (len(plain) - len(reader.rawdata), Role.BOUNDARY)]
    ends = [*(start for start, _ in starts[1:]), len(text)]
    return [Span(start, end, role) for (start, role), end in zip(starts, ends, strict=True) if start < end]


_BBCODE_TAG = re.compile(
    r'(?<!`)\[(/?)(i?code|html|img|noparse|php|quote)(?::\w++)?(?:[= ](?:"[^"\n]{0,200}+"|[^\[\]\n])*+)?\]',
    re.IGNORECASE,
)


def bbcode_blocks(text: str) -> list[tuple[int, int]]:
    """Return where each outermost `[code]`, `[quote]` or the like of a forum post starts and ends."""
    opened, blocks = defaultdict[str, list[int]](list), list[tuple[int, int]]()
    for tag in _BBCODE_TAG.finditer(text):
        starts = opened[tag[2].lower()]
        if not tag[1]:
            starts.append(tag.start())
        elif starts:
            start = starts.pop()
            while blocks and blocks[-1][1] > start:
                start = min(start, blocks.pop()[0])
            blocks.append((start, tag.end()))
    return blocks


_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
    | Options.ENABLE_WIKILINKS
)
_FRONT_MATTER = regex.compile(
    r"\A\s*+(---|\+\+\+)[ \t]*+\r?\n(?=\s*+(?:#.*\n\s*+)*+[\"\[]?[\w.\- ]+[\"\]]?[ \t]*[:=\r\n])"
    r"(?:.*\n)*?(?:\1|\.\.\.)[ \t]*+(?=\r?\n|\Z)"
)
_FOREIGN_BLOCK = regex.compile(
    r"^[ \t]*+(?:\\\[[ \t]*+\r?\n(?:(?!\\\[).)*?\\\]|\\begin\{([\w*]+)\}(?:(?!\\begin\{\1).)*?\\end\{\1\}"
    r"|\{[{%][<%-]? *(highlight|raw|comment)\b(?:(?!\{[{%][<%-]? *\2).)*?(?:end|/)\2[^\n]*+"
    r"|(?::::|!!! |\?\?\?\+? |import [^\n]* from ['\"]|export (?:const|default) )[^\n]*+)",
    regex.MULTILINE | regex.DOTALL,
)
"""What site generators add to Markdown: LaTeX, tags round code, the markers of admonitions, and MDX's imports."""
_QUOTED_ABOVE_A_REPLY = regex.compile(
    r"^>[^\n]*+(?=\n[^\s>])(?:(?<=[.!?][\"')]?\s*)|(?=\n(?:\p{Lu}|i\b|im\b)))", regex.MULTILINE
)
"""Markdown lets a quotation run on in lines with no `>`. In mail, such a line starts the answer."""
_FORMATTING = ("Emphasis", "Strong", "Strikethrough")
_THINGS = ("Code", "InlineMath", "DisplayMath", "FootnoteReference")
_SILENT_BLOCKS = ("BlockQuote", "CodeBlock")
_LABEL_IS_PROSE = ("Inline", "Reference")
"""In other links, the words that are shown are also the address or its name."""
_NOT_ASCII = regex.compile(r"(?P<mark>[[\p{P}\p{S}]--\p{ASCII}])|\P{ASCII}|\0|(?P<ending>\r(?!\n))", regex.VERSION1)
_BLOCK_SIGN = regex.compile(r"(?:^|\n)[ \t]*\r?\n[ \t]*\Z")


class Markdown(NamedTuple):
    roles: bytearray
    has_blocks: bool
    """Whether it has front matter, code, a table or the like, which reading a line at a time would take for prose."""
    has_fences: bool
    """Whether that is front matter or a closed code fence, which a list of texts does not have by chance."""


def _ascii(text: str) -> str:
    """Return a copy that parses as the text does and has a byte for each character, since the parser counts bytes."""
    return str(_NOT_ASCII.sub(lambda found: "," if found["mark"] else "\n" if found["ending"] else "a", text))


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def read_markdown(text: str) -> Markdown:
    """Give each character its role. Breaks are not yet told from wraps."""
    plain, roles, html = _ascii(text), bytearray(len(text)), bytearray(b"x" * len(text))
    has_fences = False
    if front := _FRONT_MATTER.match(plain):
        plain, has_fences = "\n" * front.end() + plain[front.end() :], True
    # Blank lines in their place keep the parser from taking these for prose, or the lines after them for theirs.
    has_blocks = bool(_FOREIGN_BLOCK.search(plain))
    for pattern in (_FOREIGN_BLOCK, _QUOTED_ABOVE_A_REPLY):
        plain = pattern.sub(lambda found: regex.sub(r"[^\r\n]", " ", found[0]), plain)
    skipped_to = 0
    for event, where in pyromark.events_with_range(plain, options=_OPTIONS):
        (kind, content), start, end = _named(event), where["start"], where["end"]
        if start < skipped_to or kind == "End":
            continue
        tag, details = _named(content) if kind == "Start" else (kind, {})
        is_tall = "\n" in plain[start:end].strip() if kind != "Start" or tag in ("HtmlBlock", "CodeBlock") else False
        if tag in _SILENT_BLOCKS:
            skipped_to = end
            if tag == "CodeBlock":
                fence = "" if details == "Indented" else plain[start : start + 3]
                has_fences |= bool(fence) and is_tall and plain[start:end].rstrip().endswith(fence)
                has_blocks |= bool(_BLOCK_SIGN.search(plain, max(0, start - 200), start) or (fence and not start))
        elif tag in _THINGS or tag == "Image" or (tag == "Link" and details["link_type"] not in _LABEL_IS_PROSE):
            assign(roles, start, skipped_to := end, Role.OPAQUE)
            has_blocks |= tag == "DisplayMath" and is_tall
        elif tag in _FORMATTING or tag == "Link":
            assign(roles, start, end, Role.HIDDEN)
            has_blocks |= tag == "Link" and details["link_type"] == "Reference"
        elif tag in ("SoftBreak", "HardBreak"):
            assign(roles, start, end, Role.BREAK if plain[start] != "\\" else Role.BOUNDARY)
        elif tag in ("Text", "HtmlBlock", "InlineHtml"):
            is_escaped = tag == "Text" and plain[start - 1 : start] == "\\"
            assign(roles, start - is_escaped, end, Role.PROSE)
            if tag != "Text":
                html[start:end] = plain[start:end].encode()
                has_blocks |= is_tall and plain[start:end].rstrip()[-1] == ">"
        else:
            has_blocks |= tag == "Table"
    # One parser reads all of the HTML, since an element can open in one block and close in another.
    for start, end, role in html_spans(html.decode()) if b"<" in html else ():
        if role != Role.PROSE:
            assign(roles, start, end, role)
            has_blocks |= "\n" in plain[start:end].strip() and plain.find(">", end - 1) >= 0
    return Markdown(roles, has_blocks or has_fences, has_fences)


def structure(text: str) -> list[Any]:
    """Return all that the parser finds in a paragraph, except its words."""
    events = pyromark.events(_ascii(text).lstrip(), options=_OPTIONS)
    return [event for event in events if _named(event)[0] != "Text"]
