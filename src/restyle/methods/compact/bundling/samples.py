"""Real sentences to grade the default model on. None is from a source that it learns from."""

import csv
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from restyle.data.corpora.counterfactuals import CEBAB, KAUSHIK, cebab_rows, kaushik_rows
from restyle.data.corpora.paradetox import FILE as PARADETOX
from restyle.text.sentences import sentence_spans
from restyle.text.tokens import Tokenizer

_PRODUCTS = [f"lijuncen/Sentiment-and-Style-Transfer/data/amazon/sentiment.test.{label}" for label in (0, 1)]
_RATED = [f"IgorFreik/Formality_Detection/data/{genre}" for genre in ("answers", "blog", "news")]
_TOXIC = "s-nlp/detox/emnlp2021/data/manual_markup/emnlp_eval_mean.tsv"
FILES = [CEBAB, KAUSHIK, *_PRODUCTS, *_RATED, _TOXIC, PARADETOX]
_OPPOSITE = {"negative": "positive", "positive": "negative"}
_FEWEST_WORDS, _MOST_WORDS = 3, 35


class Sample(NamedTuple):
    group: str
    source: str
    to: str


def draw(folder: Path, split: str) -> list[Sample]:
    """Draw the half of the texts that is dev or test. Some are asked for in the style that they have already."""
    samples = []
    for group, count, texts in _groups(folder):
        random.Random(0).shuffle(texts)
        rng, own = random.Random(1), dict[str, str]()
        for text, to in texts[split == "test" :: 2]:
            sentences = (text[start:end] for start, end in sentence_spans(text))
            if fit := [each for each in sentences if _FEWEST_WORDS <= len(each.split()) <= _MOST_WORDS]:
                own.setdefault(rng.choice(fit), to)
        samples += [Sample(group, *each) for each in list(own.items())[:count]]
    return samples


def _groups(folder: Path) -> Iterator[tuple[str, int, list[tuple[str, str]]]]:
    for group, reviews in (("restaurants", _restaurants), ("products", _products), ("films", _films)):
        found = reviews(folder)
        yield (
            group,
            200,
            [(text, style if row % 5 == 0 else _OPPOSITE[style]) for row, (text, style) in enumerate(found)],
        )
    rated = _rated(folder)
    informal, formal = [text for text, mean in rated if mean <= -1], [text for text, mean in rated if mean >= 1.4]
    yield "formal", 140, [(text, "formal") for text in informal]
    yield "formal", 40, [(text, "formal") for text in formal]
    yield "informal", 70, [(text, "informal") for text in formal]
    yield "informal", 20, [(text, "informal") for text in informal]
    yield "neutral", 100, [(text, "neutral") for text in _toxic(folder)]
    yield "neutral", 40, [(text, "neutral") for text, _ in rated]


def _table(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t"))[1:]


def _restaurants(folder: Path) -> list[tuple[str, str]]:
    rows = cebab_rows(folder / CEBAB)
    styles = {"1": "negative", "2": "negative", "4": "positive", "5": "positive"}
    return [
        (row["description"], style)
        for row in rows
        if row["is_original"] and (style := styles.get(row["review_majority"]))
    ]


def _films(folder: Path) -> list[tuple[str, str]]:
    """Return the first review of each pair."""
    return [(row["Text"], row["Sentiment"].lower()) for row in kaushik_rows(folder / KAUSHIK)[::2]]


def _products(folder: Path) -> list[tuple[str, str]]:
    return [
        (text, style)
        for name, style in zip(_PRODUCTS, _OPPOSITE, strict=True)
        for text in _retyped((folder / name).read_text(encoding="utf-8").splitlines())
        if "num_" not in text
    ]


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
