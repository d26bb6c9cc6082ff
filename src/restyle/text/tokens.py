"""Lower-cased tokens with character offsets, in the conventions of a corpus."""

from typing import NamedTuple

import regex

from restyle.core.schema import Schema

_CLITIC = r"(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b"
_TOKEN = regex.compile(
    rf"""
      (?:https?://|www\.)\S*[\w/]                                  # a web address
    | [\w.+-]{{1,64}}@\w[\w-]*(?:\.\w[\w-]*)+                      # an e-mail address
    | [\w-]{{1,64}}\.(?:com|org|net|edu|gov)\b
    | (?:dr|mrs?|ms|st|jr|vs)\.(?!\.) | (?:\p{{L}}\.){{2,}}        # an abbreviation
    | {_CLITIC}
    | \w(?:(?!{_CLITIC})(?:\w|[-/&'’](?=\w)|(?<=\d)[.,:](?=\d)))*  # a word or number, up to its clitic
    | \.{{2,}} | -{{2,}} | `` | ''
    | (?=\S)\X                                                     # any other character; an emoji stays whole
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")
_SPACE_TO_DROP = regex.compile(rf" (?={_CLITIC}|[.,!?;:%)\]]+(?: |$))|(?<=(?:^| )[$(\[#]) ")
_LOST_APOSTROPHE = regex.compile(r"(?<=\w) (?=(?:s|m|d|re|ve|ll)(?: |$))|(?<=\wn) (?=t(?: |$))")


class Token(NamedTuple):
    """A normalised word, and the span of the text that it came from."""

    word: str
    start: int
    end: int


class Tokenizer(Schema):
    """Splits text as the Penn Treebank does (`was n't`), and then follows one corpus's habits."""

    number: str | None = None
    """What the corpus writes in place of a number, such as `_num_`."""
    apostrophes: bool = True
    """False where the corpus writes `wasn t` for `wasn't`."""

    def tokens(self, text: str) -> list[Token]:
        """Every token of `text`, in order."""
        tokens: list[Token] = []
        for match in _TOKEN.finditer(text):
            word, (start, end) = match[0].lower().replace("’", "'"), match.span()
            if self.number and _NUMBER.fullmatch(word):
                word = self.number
            elif not self.apostrophes and word == "n't" and tokens:
                stem = tokens.pop()
                tokens.append(Token(stem.word + "n", stem.start, start + 1))
                word, start = "t", start + 1
            elif not self.apostrophes:
                word = word.lstrip("'") or word
            tokens.append(Token(word, start, end))
        return tokens

    def words(self, text: str) -> list[str]:
        """The normalised words of `text`."""
        return [token.word for token in self.tokens(text)]

    def normalize(self, text: str) -> str:
        """`text` as the corpus would have written it."""
        return " ".join(self.words(text))

    def detokenize(self, text: str) -> str:
        """Undo the spacing of tokenised text, for models that were trained on text as people type it."""
        text = " ".join(text.split())
        if not self.apostrophes:
            text = _LOST_APOSTROPHE.sub("'", text)
        return str(_SPACE_TO_DROP.sub("", text)).replace("`` ", '"').replace(" ''", '"')


def fingerprint(text: str) -> str:
    """Equal for two texts that differ only in case and spacing."""
    return "".join(text.lower().split())
