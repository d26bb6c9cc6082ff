"""The text nodes of HTML."""

import re
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from restyle.documents.roles import Role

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
    """The whole text, in order. What follows a tag or a comment that is never closed is no prose."""
    # The lengths stay the same. Without entities, a text node reaches the reader whole and as it was typed.
    plain = _TEMPLATE.sub(lambda found: f"<?{'x' * (len(found[0]) - 3)}>", text).replace("&", "x")
    reader = _Reader(plain)
    reader.feed(plain)  # Closing the parser would take quadratic time on unfinished tags.
    starts = [*reader.starts, (len(plain) - len(reader.rawdata), Role.BOUNDARY)]
    ends = [*(start for start, _ in starts[1:]), len(text)]
    return [Span(start, end, role) for (start, role), end in zip(starts, ends, strict=True) if start < end]
