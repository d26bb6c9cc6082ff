"""Keeping markup, placeholders and code from a model, and placing its changes in the text as it was typed."""

import html
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import regex

from restyle.text.documents.markup import Role, bbcode_blocks
from restyle.text.documents.passages import Passage
from restyle.text.documents.plain import QUOTATION
from restyle.text.edits import Change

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
    r"(?m:^[ \t]*+(?:[-*+•][ \t]++)*+(?P<gap>>(?![.:_<=]).*+))",
    r"(?m:^[ \t]*+(?:(?:[-*+•]|#{1,6})[ \t]++)++(?:\[[ xX]\][ \t]++)?)",
    r"(?P<gap>(?<!\S)\|(?!\S)|(?m:^ {0,3}\[[^\[\]^]++\]: *+\S++(?: ++[\"'(].*+)?$))",
    r"(?P<wrap>(?<=[\w,] ?)(?:\\r)?\\n(?=\p{Ll}))(?![a-z]++\{)|(?P<gap>(?:\\[nrt])++)(?![a-z]++\{)",
)
"""What only formats words: comments, tags, BBCode, Markdown's links, emphasis, bullets and tables, and escaped line
breaks. A line that is quoted with `>` is hidden whole."""
_REST_OF_A_LINK = r"""[^\s<>"]*[^\s<>".,;:!?)\]'*]"""
_OPAQUE = (
    r"(?s:```.*?```)|``[^`']+``|`` ?[^`'\n]+`[^`'\n]+``|(?<!`)`[^`\n]+`(?!`)|!\[[^\[\]]*+\]\((?:[^()]|\([^()]*+\))*+\)",
    r"(?si:<(?P<literal>code|pre|script|style|kbd|samp|textarea|blockquote|q)\b[^<>]*>.{0,20000}?</(?P=literal)>)",
    r"(?:[$#%]|\\[A-Za-z]++)?\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}",
    r"\[\[[^\[\]\n]*\]\]|\[[\w.-]++(?: [\w.-]++){0,2}\](?!\[[\w -]+\])|<%[^<>]*%>",
    r"(?<![\w%])%(?:\(\w+\)|\d+\$)?[-+0#]?\d*(?:\.\d+)?[sdif@](?!\w)|%[A-Za-z_]\w+%|(?<!\w)\$[A-Za-z_]\w+",
    r"\\(?:u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|[^\w\s])",
    r"(?P<entity>&(?:[A-Za-z]+|#x?[0-9A-Fa-f]+);)|(?<![\w:]):[a-z][a-z0-9_+-]*:(?!\w)",
    rf"(?<![\w.+-])(?:[a-z][a-z0-9+]*+://|www\.|[\w.+-]++@(?=[\w-]+\.\w)){_REST_OF_A_LINK}",
    r"(?<![\w.:/@+-])(?:(?:[\w-]++\.)++[a-z]{2,}|localhost|\d++(?:\.\d++){3})(?::\d++[/?]?|/|\?(?=\w++=))"
    rf"(?:{_REST_OF_A_LINK})?",
    r"(?<![\w&@#])[@#]\p{L}\w*(?:[.-]\w+)*",
    r"(?<![\w/\\.<~-])(?:~?/|\.\.?/|[A-Za-z]:\\|\\\\)[\w.-]*\w(?:[/\\][\w.-]*\w)*[/\\]?",
    r"(?<![\w/\\.-])\p{L}[\w-]*+(?:[/\\][\w-]++)+(?:\.[A-Za-z]\w{0,4}\b|[/\\][\w-]*+)",
    r"(?<![\w.-])[A-Za-z_][\w.]*+\(\)|(?<!\S)--[a-z][\w-]++",
    r"(?<!\w)(?:__|(?!num_)[A-Za-z][A-Za-z0-9]*+_)\w++",  # Corpora spell a number as _num_ or num_num.
    r"(?<![\w.-])(?:[\w-]++\.){1,20}(?:txt|csv|json|ya?ml|py|js|html?|md|pdf|"
    r"docx?|xlsx?|png|jpe?g|exe|zip|log|com|org|net)\b",
)
"""What stands for a thing: code, placeholders, escapes, entities, addresses, handles, hashtags, paths, file names."""
_ACCENT = r"(?P<accent>(?<=[A-Za-z])[`´](?=(?i:[stdm]|re|ve|ll)\b))"
"""An accent that was typed for the apostrophe of a contraction."""
MARKUP = regex.compile(
    rf"{_ACCENT}|(?P<opaque>{'|'.join(_OPAQUE[:2])})|{'|'.join(_HIDDEN)}|(?P<opaque>{_TAG}|{'|'.join(_OPAQUE[2:])})"
)
_BLOCK = regex.compile(r"(?i)</?(?:blockquote|br|button|d[dlt]|div|h[1-6r]|li|[ou]l|p|section|t[dhr]|table|title)\b")
_SIGN = regex.compile(r"[<>\[\]*~`´{%$&:@#/\\_(|•]|--|[-+][ \t]|\w\.\w")
"""A text with none of these has no markup, and most have none."""


_KEY = regex.compile(r"(?m)^[ \t]*+(?P<gap>[A-Za-z_][\w.-]*+(?::[ \t]++|[ \t]?=[ \t]?+)(?:\S++[ \t\r]*+$)?)")
"""The label of a line such as `title: My notes` or `thanks=Thank you`, with its value if that is a single word."""
_QUOTE_MARK = regex.compile(r"""["“„«「‘]|(?<!\w)'""")
_CLOSES_A_SENTENCE = regex.compile(r"(?<=([.!?]).)(?=\s*+(?:\Z|\p{Lu}))|(?<=(,).)")


class Mark(NamedTuple):
    """A part of a source that a model does not read as it is."""

    start: int
    end: int
    shown: str
    """What the model reads in its place."""
    is_fixed: bool = True
    """False where an edit may replace it along with its word, as with the entity in `don&rsquo;t`."""


_SHOWN = {Role.BOUNDARY: "\n", Role.HIDDEN: "", Role.OPAQUE: STAND_IN, Role.BREAK: "\n", Role.WRAP: " "}


def pattern_marks(source: str, pattern: Any = MARKUP) -> Iterator[Mark]:
    """Mark what `pattern` matches as hidden. Its group `opaque` becomes a stand-in, and its group `wrap` a space.

    Its group `gap`, or a tag that breaks a line, still parts its two sides.
    """
    for found in pattern.finditer(source):
        (start, end), groups = found.span(), found.groupdict()
        if groups.get("entity") and len(letter := html.unescape(found[0])) == 1 and letter not in "<>":
            yield Mark(start, end, " " if letter.isspace() else letter, not (letter.isalpha() or letter in "'’"))
        elif groups.get("accent"):
            yield Mark(start, end, "'", is_fixed=False)
        elif groups.get("opaque") or groups.get("wrap"):
            yield Mark(start, end, STAND_IN if groups.get("opaque") else " ")
        else:
            yield Mark(start, end, "\n" * bool(groups.get("gap") or _BLOCK.match(source, start, end)))


def _merged(marks: Iterable[Mark]) -> list[Mark]:
    """Sort the marks. Of those that overlap, the first that is not merely hidden stands for them all."""
    merged: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        if merged and mark.start < (last := merged[-1]).end:
            covers = mark.end <= last.end and (last.shown or mark.shown != "\n")
            merged[-1] = last if covers else Mark(last.start, max(last.end, mark.end), last.shown or mark.shown)
        else:
            merged.append(mark)
    return merged


class Masked:
    """A text as a model reads it, with each mark replaced by what it shows."""

    def __init__(self, source: str, marks: Iterable[Mark]) -> None:
        parts, position = [], 0
        self._source, self.marks = source, _merged(marks)
        self._spans: list[tuple[int, int]] = []
        """For each character of `text`, what it stands for in the source."""
        self._fixed = set[int]()
        self._edges = set[int]()
        """Where each hidden part starts and ends in the source."""
        self.wraps: list[int] = []
        """The spaces of `text` that stand for a line break."""
        for start, end, shown, is_fixed in self.marks:
            self._spans += ((place, place + 1) for place in range(position, start))
            self._edges.update(() if shown else (start, end))
            self._fixed.update(range(len(self._spans), len(self._spans) + len(shown) * is_fixed))
            self.wraps += [len(self._spans)] * (shown == " ")
            self._spans += [(start, end)] * len(shown)
            parts += [source[position:start], shown]
            position = end
        self._spans += ((place, place + 1) for place in range(position, len(source)))
        self.text = "".join([*parts, source[position:]])

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Return where a part of `text`, which is not empty, lies in the source."""
        return self._spans[start][0], self._spans[end - 1][1]

    def placed(self, change: Change) -> list[Change] | None:
        """Turn a change to `text` into changes to the source that go round what is hidden.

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
        runs = self._spans[start : start + 1]
        for first, last in self._spans[start + 1 : end]:
            runs.append((runs.pop()[0] if runs[-1][1] == first else first, last))
        changes = self._shared_out(runs, new)
        return None if any(not text.strip() and {*ends} <= self._edges for *ends, text in changes) else changes

    def _shared_out(self, runs: list[tuple[int, int]], new: str) -> list[Change]:
        """Share the new words among the runs. Each keeps as many as it had, and the first takes what is over."""
        words, changes = regex.findall(r"\s+|\S+", new), []
        for start, end in runs[:0:-1]:
            cut = max(0, len(words) - len(regex.findall(r"\s+|\S+", self._source[start:end])))
            changes.append(Change(start, end, "".join(words[cut:])))
            del words[cut:]
        changes.append(Change(*runs[0], "".join(words)))
        return [change for change in changes[::-1] if self._source[change.start : change.end] != change.text]


def _text_nodes(passage: Passage) -> str:
    """Return the text at the same length, with nothing of the tags left for a pattern to misread."""
    runs = ((passage.text[start:end], role) for start, end, role in passage.runs())
    return "".join(part if role == Role.PROSE else regex.sub(r"\S", "\0", part) for part, role in runs)


def mask_markup(passage: Passage, *, guarded: bool = True) -> Masked | None:
    """Hide markup from a model, or return None if there is none. `guarded` also hides quoted words and keys."""
    text = passage.text
    marks = [Mark(start, end, _SHOWN[role]) for start, end, role in passage.runs() if role != Role.PROSE]
    if _SIGN.search(text) and (passage.roles is None or Role.PROSE in passage.roles):
        marks += pattern_marks(_text_nodes(passage) if passage.syntax == "html" else text)
        marks += (Mark(start, end, "\n") for start, end in bbcode_blocks(text))
    if guarded and (":" in text or "=" in text):
        marks += pattern_marks(text, _KEY) if passage.syntax != "html" else ()
    masked = Masked(text, marks) if marks else None
    if guarded and _QUOTE_MARK.search(shown := masked.text if masked else text):
        for found in QUOTATION.finditer(shown):
            ending = _CLOSES_A_SENTENCE.match(shown, found.end())
            start, end = masked.span(*found.span()) if masked else found.span()
            marks.append(Mark(start, end, STAND_IN + (ending[1] or ending[2] if ending else "")))
        masked = Masked(text, marks) if marks else None
    return masked


def as_shown(text: str) -> str:
    """Return what a model is shown of a user's plain text, with a stand-in for each handle, address or quotation."""
    return masked.text if (masked := mask_markup(Passage(text))) else text
