"""The sentences that the fluency judge learns from: openly licensed text, and copies of it with one fault."""

import csv
import json
import math
import random
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from restyle.quality.fitting.faults import KINDS, Breaker
from restyle.quality.text import plain
from restyle.text.sentences import sentence_spans
from restyle.text.tokens import Tokenizer

RESTAURANTS = "CEBaBing/CEBaB/CEBaB-v1.1.zip"
FILMS = "acmi-lab/counterfactually-augmented-data/sentiment/combined/paired/train_paired.tsv"
REQUESTS = "Genius1237/TyDiP/data/all/en_train.csv"
SENTENCES = {RESTAURANTS: 2000, FILMS: 1400, REQUESTS: 1100}
_COPIES = 2
_LOSS, _LOSS_BEYOND_RARITY = 2, 3
"""Nats by which a broken copy must be less likely than its sentence, to count as broken."""


def fault_examples(
    folder: Path, log_probabilities: Callable[[list[str]], Sequence[float]], seed: int = 0
) -> dict[str, list[str]]:
    """Each sentence, and those of its broken copies that a language model confirms."""
    words, chance = Tokenizer().words, random.Random(seed)
    pools = {name: _sentences(_texts(folder, name)) for name in SENTENCES}
    breaker = Breaker([words(text) for pool in pools.values() for text in pool], seed)
    copies = {
        text: [plain(" ".join(breaker.broken(words(text), kind))) for kind in chance.sample(KINDS, _COPIES)]
        for name, count in SENTENCES.items()
        for text in chance.sample(pools[name], count)
    }
    texts = sorted({one for text, broken in copies.items() for one in (text, *broken)})
    likelihood = dict(zip(texts, log_probabilities(texts), strict=True))
    counts = Counter(word for sentence in breaker.sentences for word in sentence)
    total = counts.total()
    by_chance = {text: sum(math.log((counts[word] + 1) / total) for word in words(text)) for text in texts}

    def confirmed(text: str, copy: str) -> bool:
        loss = likelihood[text] - likelihood[copy]
        return loss > _LOSS and loss - (by_chance[text] - by_chance[copy]) > _LOSS_BEYOND_RARITY

    return {text: [copy for copy in broken if confirmed(text, copy)] for text, broken in copies.items()}


def _texts(folder: Path, name: str) -> list[str]:
    if name == RESTAURANTS:
        with zipfile.ZipFile(folder / name) as archive:
            return [row["description"] for row in json.loads(archive.read("CEBaB-v1.1/train_inclusive.json"))]
    with (folder / name).open(encoding="utf-8", newline="") as stream:
        if name == FILMS:
            return [row["Text"].replace("<br />", "\n") for row in csv.DictReader(stream, delimiter="\t")]
        return [row["sentence"] for row in csv.DictReader(stream)]


def _sentences(texts: list[str]) -> list[str]:
    found = {plain(text[start:end]) for text in texts for start, end in sentence_spans(text)}
    return sorted(
        text
        for text in found
        if 2 <= sum(map(str.isalpha, text.split())) <= len(text.split()) <= 22 and text[-1] in ".!?" and "<" not in text
    )
