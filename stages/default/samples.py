"""Real sentences to measure the default model on. None is from a source that it learns from."""

import csv
import hashlib
import html
import random
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import regex

from default import DATA
from restyle.data.corpora.download import PinnedFile, download, sources
from restyle.data.corpora.paradetox import FILE as PARADETOX
from restyle.data.corpora.paradetox import LLAMA_FILE, read_paradetox
from restyle.data.corpora.settings import ParadetoxData
from restyle.text.sentences import sentence_spans
from restyle.text.tokens import Tokenizer

_PRODUCTS = [f"lijuncen/Sentiment-and-Style-Transfer/data/amazon/sentiment.dev.{label}" for label in (0, 1)]
_RATED = [f"IgorFreik/Formality_Detection/data/{genre}" for genre in ("answers", "blog", "news")]
_TOXIC = "s-nlp/detox/emnlp2021/data/manual_markup/emnlp_eval_mean.tsv"
_REVIEWS = "megagonlabs/SubjQA/SubjQA/{}/splits/test.csv"
_TWEETS = "danielpreotiuc/complaints-social-media/complaints-data.csv"
FILES = [*_PRODUCTS, *_RATED, _TOXIC, PARADETOX, LLAMA_FILE]
"""The files of the project's own list. The others are pinned in bundling/default/sources.tsv."""
SPLITS = ("dev", "judge", "test")
"""The second tests the judge. Its rewrites were read while the default model was tuned, so it cannot test that."""
_FEWEST_WORDS, _MOST_WORDS = 3, 35


class Sample(NamedTuple):
    source: str
    to: str
    group: str

    @property
    def key(self) -> str:
        """Names the sample in the stored files, which may not hold its text."""
        return hashlib.sha256(f"{self.to} {self.source}".encode()).hexdigest()[:10]


def draw(split: str) -> list[Sample]:
    """Draw the samples of one of `SPLITS`. Many have the style that they are asked for already.

    Dev and test are two draws each, since few rewrites pass a threshold. No sentence is in two splits.
    """
    if split == "dev":
        dev = [sample for half in (0, 1) for sample in _draw(partial(_is_in_half, half))]
        return list({sample.source: sample for sample in dev}.values())
    drawn = {sample.source for earlier in SPLITS[: SPLITS.index(split)] for sample in draw(earlier)}
    first = _draw(lambda text: drawn.isdisjoint(_sentences(text)))
    if split == "judge":
        return first
    # No whole review is left by now, so the second draw also takes the other sentences of used texts.
    return [*first, *_draw(lambda _: True, drawn | {sample.source for sample in first})]


def _is_in_half(half: int, text: str) -> bool:
    return hashlib.sha256(text.encode()).digest()[0] % 2 == half


@cache
def _sentences(text: str) -> list[str]:
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return [sentence for sentence in sentences if _FEWEST_WORDS <= len(sentence.split()) <= _MOST_WORDS]


def _draw(may_use: Callable[[str], bool], drawn: Container[str] = ()) -> list[Sample]:
    """Where a group runs out, the next makes up the number."""
    samples, wanted = dict[str, Sample](), 0
    for group, to, count, texts in _groups():
        rng, wanted = random.Random(f"{group} {to}"), wanted + count
        sentences = [sentence for text in filter(may_use, dict.fromkeys(texts)) for sentence in _sentences(text)]
        for sentence in rng.sample(sentences, len(sentences)):
            if len(samples) < wanted and sentence not in drawn:
                samples.setdefault(sentence, Sample(sentence, to, group))
    return list(samples.values())


@cache
def _groups() -> list[tuple[str, str, int, list[str]]]:
    with (DATA / "sources.tsv").open(encoding="utf-8") as stream, TemporaryDirectory() as folder:
        own = [PinnedFile(**row) for row in csv.DictReader(stream, delimiter="\t")]
        download([*own, *(sources()[name] for name in FILES)], Path(folder))
        return list(_read_groups(Path(folder)))


def _read_groups(folder: Path) -> Iterator[tuple[str, str, int, list[str]]]:
    """Yield each group's name, target style, number of samples, and texts."""
    for group, domain in (("electronics", "electronics"), ("hotels", "tripadvisor")):
        reviews = _reviews(folder / _REVIEWS.format(domain))
        yield from ((group, "positive", 170, reviews), (group, "negative", 100, reviews))
    for name, to in zip(_PRODUCTS, ("positive", "negative"), strict=True):
        lines = _retyped((folder / name).read_text(encoding="utf-8").splitlines())
        yield "products", to, 60, [line for line in lines if "num_" not in line]
    rated = _rated(folder)
    informal, formal = [text for text, mean in rated if mean <= -1], [text for text, mean in rated if mean >= 1]
    yield "rated", "formal", 100, informal
    yield "rated", "formal", 30, formal
    yield "tweets", "formal", 80, _tweets(folder / _TWEETS)
    yield "rated", "informal", 160, formal
    yield "rated", "informal", 20, informal
    yield "comments", "neutral", 100, _toxic(folder)
    held = read_paradetox(folder, ParadetoxData(source="paradetox", held_out=1000, seed=0)).dev
    yield "posts", "neutral", 80, _retyped(example.source for example in held)
    yield "rated", "neutral", 50, [text for text, _ in rated]


def _table(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t"))[1:]


def _reviews(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="") as stream:
        return [html.unescape(row["review"].removesuffix("ANSWERNOTFOUND")).strip() for row in csv.DictReader(stream)]


def _tweets(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="") as stream:
        return [html.unescape(row[1]) for row in csv.reader(stream)]


def _rated(folder: Path) -> list[tuple[str, float]]:
    """Read sentences with their mean formality, from -3 to 3. Two files are not UTF-8, so only ASCII is kept."""
    lines = [line for name in _RATED for line in (folder / name).read_bytes().splitlines() if line.isascii()]
    rows = [line.decode().split("\t") for line in lines]
    return list(zip(_retyped(row[-1] for row in rows), (float(row[0]) for row in rows), strict=True))


def _toxic(folder: Path) -> list[str]:
    """Read the toxic sentences, except those that are also in ParaDetox."""
    learnt = {regex.sub(r"\W", "", row[0].lower()) for row in _table(folder / PARADETOX)}
    texts = dict.fromkeys(row[2] for row in _table(folder / _TOXIC))
    return _retyped(text for text in texts if regex.sub(r"\W", "", text.lower()) not in learnt)


def _retyped(lines: Iterable[str]) -> list[str]:
    """Space tokenised text again as people type it."""
    joined = (regex.sub(r"(?<=\w)(?: ' | ?' | )(?=(?:t|s|m|d|re|ve|ll)\b)", "'", line) for line in lines)
    return list(map(Tokenizer().detokenize, joined))
