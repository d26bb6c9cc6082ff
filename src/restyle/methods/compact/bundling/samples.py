"""Real sentences to grade the default model on. None is from a source that it learns from."""

import csv
import json
import random
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from restyle.corpora.paradetox import FILE as PARADETOX
from restyle.text.sentences import sentence_spans
from restyle.text.tokens import Tokenizer

_RESTAURANTS = "CEBaBing/CEBaB/CEBaB-v1.1.zip"
_FILMS = "acmi-lab/counterfactually-augmented-data/sentiment/combined/paired/train_paired.tsv"
_PRODUCTS = [f"lijuncen/Sentiment-and-Style-Transfer/data/amazon/sentiment.test.{label}" for label in (0, 1)]
_RATED = [f"IgorFreik/Formality_Detection/data/{genre}" for genre in ("answers", "blog", "news")]
_TOXIC = "s-nlp/detox/emnlp2021/data/manual_markup/emnlp_eval_mean.tsv"
FILES = [_RESTAURANTS, _FILMS, *_PRODUCTS, *_RATED, _TOXIC, PARADETOX]
_OPPOSITE = {"negative": "positive", "positive": "negative"}
_FEWEST_WORDS, _MOST_WORDS = 3, 35


class Sample(NamedTuple):
    group: str
    source: str
    to: str


def draw(folder: Path, split: str) -> list[Sample]:
    """Dev and test each have half of the texts. Some are asked for in the style that they should have already."""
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
    with zipfile.ZipFile(folder / _RESTAURANTS) as archive:
        rows = json.loads(archive.read("CEBaB-v1.1/train_inclusive.json"))
    styles = {"1": "negative", "2": "negative", "4": "positive", "5": "positive"}
    return [
        (row["description"], style)
        for row in rows
        if row["is_original"] and (style := styles.get(row["review_majority"]))
    ]


def _films(folder: Path) -> list[tuple[str, str]]:
    """The first review of each pair."""
    return [(text.replace("<br />", "\n"), style.lower()) for style, text, _ in _table(folder / _FILMS)[::2]]


def _products(folder: Path) -> list[tuple[str, str]]:
    return [
        (text, style)
        for name, style in zip(_PRODUCTS, _OPPOSITE, strict=True)
        for text in _retyped((folder / name).read_text(encoding="utf-8").splitlines())
        if "num_" not in text
    ]


def _rated(folder: Path) -> list[tuple[str, float]]:
    """With their mean formality, from -3 to 3. Lines that are not ASCII are left out, since two files are not UTF-8."""
    lines = [line for name in _RATED for line in (folder / name).read_bytes().splitlines() if line.isascii()]
    rows = [line.decode().split("\t") for line in lines]
    return list(zip(_retyped(row[-1] for row in rows), (float(row[0]) for row in rows), strict=True))


def _toxic(folder: Path) -> list[str]:
    """Less those that are also in ParaDetox."""
    learnt = {regex.sub(r"\W", "", row[0].lower()) for row in _table(folder / PARADETOX)}
    texts = dict.fromkeys(row[2] for row in _table(folder / _TOXIC))
    return _retyped(text for text in texts if regex.sub(r"\W", "", text.lower()) not in learnt)


def _retyped(lines: Iterable[str]) -> list[str]:
    """Tokenised text, spaced again as people type it."""
    joined = (regex.sub(r"(?<=\w)(?: ' | ?' | )(?=(?:t|s|m|d|re|ve|ll)\b)", "'", line) for line in lines)
    return list(map(Tokenizer().detokenize, joined))
