"""Splitting text into lower-case tokens with character offsets, in the conventions of a corpus."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate, pairwise
from sys import intern
from typing import NamedTuple, TypeVar

import regex

from restyle.core.errors import RestyleError
from restyle.core.params import Schema

_MOST_WORDS = 50_000
_LONGEST_WORD = 24

T = TypeVar("T")


class WordMemory(dict[str, T]):
    """A cache of bounded size, in which `memory[word]` is `work(word)`.

    Unlike `lru_cache`, it also bounds the size of an entry: a script without spaces makes one word of a whole line.
    """

    def __init__(self, work: Callable[[str], T]) -> None:
        self._work = work

    def __missing__(self, word: str) -> T:
        result = self._work(word)
        if len(word) <= _LONGEST_WORD:
            if len(self) >= _MOST_WORDS:
                self.clear()
            self[word] = result
        return result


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
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
"""A character of a script that puts no spaces between words."""
_CHARACTER, _RUN = regex.compile(rf"(?={UNSPACED})\X"), regex.compile(rf"(?:(?={UNSPACED})\X)+")
_WIDE = rf"(?:{UNSPACED}|[、-〕！-／：-？])"
_SPACE_TO_DROP_BY_CHARACTER = regex.compile(rf"{_SPACE_TO_DROP.pattern}| (?={_WIDE})|(?<={_WIDE}) ")
_LOST_APOSTROPHE = regex.compile(r"(?<=\w) (?=(?:s|m|d|re|ve|ll)(?: |$))|(?<=\wn) (?=t(?: |$))")


class Token(NamedTuple):
    """A normalised word, and the span of the text that it came from."""

    word: str
    start: int
    end: int


class Tokenizer(Schema):
    """A tokeniser that splits text as the Penn Treebank does (`was n't`), and then follows one corpus's habits."""

    number: str | None = None
    """What the corpus writes in place of a number, such as `_num_`."""
    apostrophes: bool = True
    """False where the corpus writes `wasn t` for `wasn't`."""
    characters: bool = False
    """True makes a token of each character of a script without spaces. Other words and numbers stay whole."""
    dictionary: bool = False
    """With `characters`, True makes a token of each word of such a script, as ICU's dictionaries find them."""

    def tokens(self, text: str) -> list[Token]:
        """Return every token of `text`, in order."""
        return list(map(Token, *self.columns(text)))

    def columns(self, text: str) -> tuple[list[str], list[int], list[int]]:
        """Return the words, starts and ends of `tokens`. Three lists are much quicker to make than many objects."""
        known, position = _splitter(self.number, self.characters, self.dictionary), 0
        words, starts, ends = [], [], []
        for piece in text.split(" "):
            for word, start, end in known[piece]:
                words.append(word)
                starts.append(position + start)
                ends.append(position + end)
            position += len(piece) + 1
        if not self.apostrophes:
            for place, word in enumerate(words):
                if word == "n't" and place:
                    words[place - 1 : place + 1] = words[place - 1] + "n", "t"
                    ends[place - 1] = starts[place] = starts[place] + 1
                else:
                    words[place] = word.lstrip("'") or word
        return words, starts, ends

    def words(self, text: str) -> list[str]:
        """Return the normalised words of `text`."""
        return self.columns(text)[0]

    def normalize(self, text: str) -> str:
        """Return `text` as the corpus would have written it."""
        return " ".join(self.words(text))

    def detokenize(self, text: str) -> str:
        """Undo the spacing of tokenised text, for models that were trained on text as people type it."""
        text = " ".join(text.split())
        if not self.apostrophes:
            text = _LOST_APOSTROPHE.sub("'", text)
        return str(self._spare_space.sub("", text)).replace("`` ", '"').replace(" ''", '"')

    def spare_spaces(self, text: str) -> set[int]:
        """Return the places of the spaces that only tokenised text would have."""
        return {match.start() for match in self._spare_space.finditer(text)}

    @property
    def _spare_space(self) -> regex.Pattern:
        return _SPACE_TO_DROP_BY_CHARACTER if self.characters else _SPACE_TO_DROP


@cache
def _splitter(number: str | None, characters: bool, dictionary: bool) -> WordMemory[tuple[tuple[str, int, int], ...]]:
    """Make a splitter that remembers each stretch between two spaces, since no token holds a space."""
    return WordMemory(partial(_split, number=number, characters=characters, dictionary=dictionary))


def _split(piece: str, number: str | None, characters: bool, dictionary: bool) -> tuple[tuple[str, int, int], ...]:
    spans = []
    for start, end in _spans(piece, characters, dictionary):
        word = unicodedata.normalize("NFC", piece[start:end].lower()).replace("’", "'")
        spans.append((number if number and _NUMBER.fullmatch(word) else intern(word), start, end))
    return tuple(spans)


def _spans(text: str, characters: bool, dictionary: bool) -> Iterator[tuple[int, int]]:
    position = 0
    for run in (_RUN if dictionary else _CHARACTER).finditer(text) if characters else ():
        yield from (match.span() for match in _TOKEN.finditer(text, position, run.start()))
        yield from pairwise(
            accumulate(map(len, unspaced_words(run[0]) if dictionary else [run[0]]), initial=run.start())
        )
        position = run.end()
    yield from (match.span() for match in _TOKEN.finditer(text, position))


def unspaced_words(run: str) -> list[str]:
    """Return the words of a run of a script without spaces."""
    try:
        from icu4py.breakers import WordBreaker
    except ModuleNotFoundError:
        raise RestyleError("Finding the words of a script without spaces needs ICU: pip install icu4py.") from None
    return list(WordBreaker(run, "und"))


def is_latin(text: str) -> bool:
    """Return whether most of the text's letters are of the Latin script."""
    return 2 * len(regex.findall(r"[\p{L}--\p{Latin}]", text, regex.VERSION1)) < sum(map(str.isalpha, text))


def is_unspaced(text: str) -> bool:
    """Return whether a tenth of the text is in runs of such a script that are too long to be words."""
    return 10 * sum(map(len, regex.findall(UNSPACED + "{5,}", text))) > len(text)


def fingerprint(text: str) -> str:
    """Return a key that is equal for two texts that differ only in case and spacing."""
    return "".join(text.lower().split())
