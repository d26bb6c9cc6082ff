"""The sentences that are timed. None is test text, and no two are the same."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.corpora.demo import generate_demo
from restyle.corpora.settings import DemoData
from restyle.files.lines import read_lines
from restyle.store.corpus import Corpus
from restyle.text.sentences import sentence_spans
from restyle.text.tokens import Tokenizer

LENGTHS = (5, 10, 20, 50, 100)
_SINGLES, _BULK, _OF_EACH_LENGTH = 1000, 50_000, 50
_GOLDEN = (5**0.5 - 1) / 2


class Workload(NamedTuple):
    origin: str
    singles: list[str]
    """For batch 1."""
    bulk: list[str]
    """For warming up, batches and scaling."""
    by_length: dict[str, list[str]]
    """By the number of tokens."""


def from_corpus(path: Path, to: str, tokenizer: Tokenizer) -> Workload:
    """Dev sentences for batch 1. Batches need more than dev has, and take training sentences too."""
    corpus = Corpus.load(path)
    dev, train = (_sources(split, to) for split in (corpus.dev, corpus.train))
    return _workload("dev and training text", dev, train, tokenizer)


def from_file(path: Path, encoding: str, tokenizer: Tokenizer) -> Workload:
    return _workload(path.name, read_lines(path, encoding), [], tokenizer)


def from_grammar(to: str, tokenizer: Tokenizer) -> Workload:
    demo = generate_demo(DemoData(source="demo", sentences=20_000, held_out=1, seed=0))
    return _workload("the demo grammar", _sources(demo.train, to), [], tokenizer)


def _sources(styles: dict[str, list[str]], to: str) -> list[str]:
    return [line for style, lines in styles.items() if style != to for line in lines]


def _workload(origin: str, first: list[str], more: list[str], tokenizer: Tokenizer) -> Workload:
    preferred = evenly(_sentences(first))
    if len(preferred) < 2:
        raise RestyleError(f"Found fewer than two different sentences in {origin}. Give --input a longer text.")
    singles = preferred[: min(_SINGLES, len(preferred) // 2)]
    taken = set(singles)
    bulk = evenly(sentence for sentence in _sentences([*preferred, *more]) if sentence not in taken)
    taken.update(bulk)
    by_length = {str(length): _of_length(bulk, length, tokenizer, taken) for length in LENGTHS}
    return Workload(origin, singles, bulk, {length: found for length, found in by_length.items() if found})


def _sentences(lines: Iterable[str]) -> list[str]:
    found = (line[start:end] for line in dict.fromkeys(lines) for start, end in sentence_spans(line))
    return list(dict.fromkeys(islice(found, _BULK)))


def evenly(sentences: Iterable[str]) -> list[str]:
    """In an order where every stretch has the same mix of lengths, since a slow system gets through only a few."""
    ranked = enumerate(sorted(sentences, key=len))
    return [sentence for _, sentence in sorted(ranked, key=lambda pair: (pair[0] + 1) * _GOLDEN % 1)]


def _of_length(sentences: Sequence[str], length: int, tokenizer: Tokenizer, taken: set[str]) -> list[str]:
    """Sentences of exactly `length` tokens, made by running others together and cutting them off."""
    words = _run_together(sentences, tokenizer)
    made = (" ".join([*islice(words, length - 1), "."]) for _ in range(10 * _OF_EACH_LENGTH))
    # One that restyle would take in pieces would flatter it.
    whole = (text for text in made if sentence_spans(text) == [(0, len(text))] and len(tokenizer.words(text)) == length)
    return [text for text in dict.fromkeys(whole) if text not in taken][:_OF_EACH_LENGTH]


def _run_together(sentences: Sequence[str], tokenizer: Tokenizer) -> Iterator[str]:
    for sentence in cycle(sentences):
        yield from (word for word in tokenizer.words(sentence) if word.strip(".!?。！？"))
        yield ","
