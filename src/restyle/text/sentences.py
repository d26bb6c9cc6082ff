"""Finding the sentences of a paragraph."""

from collections.abc import Iterator
from itertools import pairwise

import regex
from sentencex import get_sentence_boundaries

LONGEST = 500
"""A sentence of more characters is taken in pieces, so every model can read all of it."""

_LINE = regex.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_LETTER = regex.compile(r"\p{L}")
_ONE_SENTENCE = regex.compile(r"[A-Za-z][A-Za-z0-9 ,'$_-]*[A-Za-z0-9.!?]")
"""No mark before its end could close a sentence, so the splitter need not read it."""
_WORD_AT_END = regex.compile(
    r"(?<![\w.])(?:(?:(?i:ok|o\.k|no|me|may|btw|yuk)|ark|art|con|fed|fig|id|ID|ill|miss|ore|reps?)(?=\.\s+(?![\s\d#]))"
    r"|(?:o\.k|(?i:ok)|me)(?=\.\s)|(?:dept|etc|ft|hr|med|min|mm|mo|sec)(?=\.\s+\p{Lu}))"
)
"""What the splitter takes for an abbreviation, though it ends a sentence: a plain word, unless a number follows as in
"no. 5", and a short form before a capital."""
_LAST_BREAKS = [regex.compile(mark, regex.REVERSE) for mark in (r"[.!?,;:]\s|[，；、]", r"\s")]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return where each sentence starts and ends. Only white space, and parts with no letter, lie between them."""
    if len(text) <= LONGEST and _ONE_SENTENCE.fullmatch(text):
        return [(0, len(text))]
    spans = []
    for line in _LINE.finditer(text):
        for start, end in pairwise(_cuts(text, *line.span())):
            if _LETTER.search(piece := text[start:end]):
                spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def _cuts(text: str, position: int, end: int) -> Iterator[int]:
    """Yield the ends of sentences. The splitter's time can grow with the square of its input, so it reads windows."""
    yield position
    while position < end:
        # Half of an emoji, as JSON can spell one, is no text to the splitter.
        window = text[position : min(end, position + LONGEST)].encode(errors="replace").decode()
        window = _WORD_AT_END.sub(lambda word: "z" * len(word[0]), window)
        cuts = [sentence["start_index"] for sentence in get_sentence_boundaries("en", window)[1:]]
        if position + len(window) == end:
            cuts.append(len(window))
        elif not any(cuts):
            breaks = (mark.search(window, LONGEST // 2) for mark in _LAST_BREAKS)
            cuts = [next((found.end() for found in breaks if found), LONGEST)]
        yield from (position + cut for cut in cuts)
        position += cuts[-1]
