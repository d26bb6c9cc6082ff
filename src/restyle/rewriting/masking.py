"""Keeping markup, placeholders and code from a model, and placing its changes in the text as it was typed."""

from itertools import groupby
from typing import Any

import regex

from restyle.rewriting.edits import Change

STAND_IN = "X1"
"""What a model reads in place of a placeholder. Every method takes a word with a digit for a fact."""

_TAG = r"</?[A-Za-z][\w:.-]*(?:\s(?:\"[^\"<>]*\"|'[^'<>]*'|[^<>])*+)?/?>"
_ELEMENTS = (
    "a|abbr|b|big|blockquote|body|br|button|center|cite|d[dlt]|del|div|em|font|h[1-6r]|html|i|ins|label|li|mark|ol|p|q|s"
    "|section|small|span|strike|strong|su[bp]|t[dhr]|table|title|u|ul"
)
_OPENING, _CLOSING = r"(?<![\w*~])(?:\*{1,3}|~~)(?=\w)", r"(?<=[\w.!?])(?:\*{1,3}|~~)(?![\w*~])"
_HIDDEN = (
    r"<!--[^<>]{0,2000}-->|\{%[^{}]*%\}",
    rf"(?=</|<(?i:{_ELEMENTS})\b(?![-:.])|<(?P<element>[\w:.-]+)[^<>]*+>[^<]*+</(?P=element)>){_TAG}",
    r"\[/?(?i:b|i|u|s|url|quote|color|size|spoiler)(?:=[^\[\]]*)?\]",
    r"\[(?=[^\[\]]*+\]\([^()]*+\))|\]\((?:[^()]|\([^()]*+\))*+\)",
    rf"{_OPENING}(?=[^*~\n]{{1,500}}{_CLOSING})|(?={_CLOSING})(?<={_OPENING}[^*~\n]{{1,500}}){_CLOSING}",
    r"(?<!\w)_(?!num_)(?=[^\W_][^_\n]{0,500}_(?!\w))|_(?!\w)(?<=(?<!\w)_(?!num_)[^\W_][^_\n]{0,500}_)",
    r"(?m:^[ \t]*+(?:(?:[-*+•]|>++|#{1,6})[ \t]++)++(?:\[[ xX]\][ \t]++)?)",
    r"(?P<gap>(?<!\S)\|(?!\S))",
)
"""What only formats words: comments, tags, BBCode, and Markdown's links, emphasis, bullets and tables."""
_OPAQUE = (
    r"(?s:```.*?```)|``[^`']+``|(?<!`)`[^`\n]+`(?!`)",
    r"(?si:<(?P<literal>code|pre|script|style|kbd|samp)\b[^<>]*>.{0,20000}?</(?P=literal)>)",
    r"(?:[$#%]|\\[A-Za-z]++)?\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}",
    r"\[\[[^\[\]\n]*\]\]|\[[\w.-]++(?: [\w.-]++){0,2}\]|<%[^<>]*%>",
    r"(?<![\w%])%(?:\(\w+\)|\d+\$)?[-+0#]?\d*(?:\.\d+)?[sdif@](?!\w)|%[A-Za-z_]\w+%|(?<!\w)\$[A-Za-z_]\w+",
    r"&(?:[A-Za-z]+|#x?[0-9A-Fa-f]+);|(?<![\w:]):[a-z][a-z0-9_+-]*:(?!\w)",
    r"(?<![\w.+-])(?:[a-z][a-z0-9+]*+://|www\.|[\w.+-]++@(?=[\w-]+\.\w))[^\s<>\"]*[^\s<>\".,;:!?)\]'*]",
    r"(?<![\w&@#])[@#]\p{L}\w*(?:[.-]\w+)*",
    r"(?<![\w/\\.<~-])(?:~?/|\.\.?/|[A-Za-z]:\\|\\\\)[\w.-]*\w(?:[/\\][\w.-]*\w)*[/\\]?",
    r"(?<![\w/\\.-])\p{L}[\w-]*+(?:[/\\][\w-]++)+(?:\.[A-Za-z]\w{0,4}\b|[/\\][\w-]*+)",
    r"(?<![\w.-])[A-Za-z_][\w.]*+\(\)|(?<!\S)--[a-z][\w-]++",
    r"(?<!\w)(?:__|(?!num_)[A-Za-z][A-Za-z0-9]*+_)\w++",  # Corpora spell a number as _num_ or num_num.
    r"(?<![\w.-])(?:[\w-]++\.)+(?:txt|csv|json|ya?ml|py|js|html?|md|pdf|docx?|xlsx?|png|jpe?g|exe|zip|log|com|org|net)\b",
)
"""What stands for a thing: code, placeholders, entities, addresses, handles, hashtags, paths and the names of files."""
MARKUP = regex.compile(
    rf"(?P<opaque>{'|'.join(_OPAQUE[:2])})|{'|'.join(_HIDDEN)}|(?P<opaque>{_TAG}|{'|'.join(_OPAQUE[2:])})"
)
_BLOCK = regex.compile(r"(?i)</?(?:blockquote|br|button|d[dlt]|div|h[1-6r]|li|[ou]l|p|section|t[dhr]|table|title)\b")
_SIGN = regex.compile(r"[<>\[\]*~`{%$&:@#/\\_(|•]|--|[-+][ \t]|\w\.\w")
"""A text with none of these has no markup, and most have none."""


class Masked:
    """A text as a model reads it, without what `pattern` matches.

    Its group `opaque` becomes a stand-in. Its group `gap`, or a tag that breaks a line, still parts its two sides.
    """

    def __init__(self, source: str, pattern: Any = MARKUP) -> None:
        parts, position = [], 0
        self._source = source
        self._spans: list[tuple[int, int]] = []
        """For each character of `text`, what it stands for in the source."""
        self._fixed = set[int]()
        self._edges = set[int]()
        """Where each hidden part starts and ends in the source."""
        for found in pattern.finditer(source):
            (start, end), groups = found.span(), found.groupdict()
            self._spans += ((place, place + 1) for place in range(position, start))
            breaks = bool(groups.get("gap") or _BLOCK.match(source, start, end))
            mask = STAND_IN if groups.get("opaque") else "\n" * breaks
            self._edges.update(() if mask else (start, end))
            self._fixed.update(range(len(self._spans), len(self._spans) + len(mask)))
            self._spans += [(start, end)] * len(mask)
            parts += [source[position:start], mask]
            position = end
        self._spans += ((place, place + 1) for place in range(position, len(source)))
        self.text = "".join([*parts, source[position:]])

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a part of `text`, which is not empty, lies in the source."""
        return self._spans[start][0], self._spans[end - 1][1]

    def placed(self, change: Change) -> list[Change] | None:
        """A change to `text`, as changes to the source that go round what is hidden.

        None if it touches a stand-in, or would leave two marks with nothing between them.
        """
        start, end, new = change
        if self._fixed and STAND_IN in new.upper():
            return None
        if start == end:
            if {start - 1, start} <= self._fixed and self._spans[start - 1] == self._spans[start]:
                return None
            # New words go with their neighbour, inside its tags.
            before_a_word = start < len(self._spans) and (not start or new[-1:].isspace())
            place = self._spans[start][0] if before_a_word else self._spans[start - 1][1]
            return [Change(place, place, new)]
        if not self._fixed.isdisjoint(range(start, end)):
            return None
        stretches = groupby(range(start, end), lambda place: self._spans[place][0] - place)
        runs = [self.span(run[0], run[-1] + 1) for run in (list(places) for _, places in stretches)]
        changes = self._shared_out(runs, new)
        return None if any(not text.strip() and {*ends} <= self._edges for *ends, text in changes) else changes

    def _shared_out(self, runs: list[tuple[int, int]], new: str) -> list[Change]:
        """Each run keeps as many of the new words as it had, from the last back. The first takes what is over."""
        words, changes = regex.findall(r"\s+|\S+", new), []
        for start, end in runs[:0:-1]:
            cut = max(0, len(words) - len(regex.findall(r"\s+|\S+", self._source[start:end])))
            changes.append(Change(start, end, "".join(words[cut:])))
            del words[cut:]
        changes.append(Change(*runs[0], "".join(words)))
        return [change for change in changes[::-1] if self._source[change.start : change.end] != change.text]


def mask_markup(text: str) -> Masked | None:
    """None for a text that has no markup."""
    return Masked(text) if _SIGN.search(text) and MARKUP.search(text) else None
