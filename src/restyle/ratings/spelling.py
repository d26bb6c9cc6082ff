"""One way to write every system's text, so that its habits do not give it away."""

import regex

from restyle.text.tokens import Tokenizer

UNKNOWN = "_unk_"
NOTHING = "(no text)"

_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_BRACKET = regex.compile(rf"-({'|'.join(_BRACKETS)})-")
_SAME = [
    (regex.compile(pattern), spelling)
    for pattern, spelling in (
        (r"[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Noncharacter_Code_Point}]", " "),  # A workbook cannot hold or show them.
        (r"<\s*unk\s*>", f" {UNKNOWN} "),
        (r"``|''|[“”]", ' " '),
        (r"[‘’`]", "'"),
        (r"[/&']", r" \g<0> "),
        (r"(?<=\w)\s+'\s+(?=(?:s|m|d|re|ve|ll|t)\b)", "'"),
        (r"…|\.(?:\s*\.)+", " ... "),
        (r"[-–—](?:\s*[-–—])*", " - "),
    )
]
_QUOTED = regex.compile(r'" ([^"]*) "')


def shown(text: str, tokenizer: Tokenizer) -> str:
    """`text` as a rater sees it: the same however it was cased, spaced or tokenised."""
    text = _BRACKET.sub(lambda match: f" {_BRACKETS[match[1]]} ", text.lower())
    for pattern, spelling in _SAME:
        text = pattern.sub(spelling, text)
    # A straight quote would open a cell in the TSV of programs that quote nothing.
    text = _QUOTED.sub(r"“\1”", tokenizer.detokenize(tokenizer.normalize(text))).replace('"', "”")
    # Most models keep the source's closing mark. The people who wrote references often did not.
    return text.rstrip(".! ") or NOTHING
