"""From the command's options to the systems and sentences of a run. None is test text, and no two are the same."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from restyle.api.model import BUNDLED, model_folder
from restyle.bench.systems import (
    GENERATORS,
    NAR_COPIES,
    PEERS,
    System,
    built_models,
    corpus_of,
    is_autoregressive,
    name_systems,
)
from restyle.core.errors import RestyleError, style_index
from restyle.core.model_folder import DEFAULT_MODEL
from restyle.data.corpora.demo import generate_demo
from restyle.data.corpora.settings import DemoData
from restyle.data.corpus import Corpus
from restyle.data.files.texts import read_lines
from restyle.text.sentences import sentence_spans
from restyle.text.tokens import Tokenizer

LENGTHS = (5, 10, 20, 50, 100)
_SINGLES, _BULK, _OF_EACH_LENGTH = 1000, 50_000, 50
_GOLDEN = (5**0.5 - 1) / 2


class Workload(NamedTuple):
    origin: str
    singles: list[str]
    """These are timed one at a time."""
    bulk: list[str]
    """These serve for warming up, batches and scaling."""
    by_length: dict[str, list[str]]
    """These are keyed by their number of tokens."""


def from_corpus(path: Path, to: str, tokenizer: Tokenizer) -> Workload:
    """Take dev sentences for batch 1. Batches need more than dev has, and take training sentences too."""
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
    """Order them so that every stretch has the same mix of lengths, since a slow system gets through only a few."""
    ranked = enumerate(sorted(sentences, key=len))
    return [sentence for _, sentence in sorted(ranked, key=lambda pair: (pair[0] + 1) * _GOLDEN % 1)]


def _of_length(sentences: Sequence[str], length: int, tokenizer: Tokenizer, taken: set[str]) -> list[str]:
    """Make sentences of exactly `length` tokens, by running others together and cutting them off."""
    words = _run_together(sentences, tokenizer)
    made = (" ".join([*islice(words, length - 1), "."]) for _ in range(10 * _OF_EACH_LENGTH))
    # One that restyle would take in pieces would flatter it.
    whole = (text for text in made if sentence_spans(text) == [(0, len(text))] and len(tokenizer.words(text)) == length)
    return [text for text in dict.fromkeys(whole) if text not in taken][:_OF_EACH_LENGTH]


def _run_together(sentences: Sequence[str], tokenizer: Tokenizer) -> Iterator[str]:
    for sentence in cycle(sentences):
        yield from (word for word in tokenizer.words(sentence) if word.strip(".!?。！？"))
        yield ","


class BenchmarkPlan(NamedTuple):
    corpus: str
    systems: list[System]
    derived: dict[str, System]
    """The systems that the benchmark makes, each with the model that it is made from."""
    to: str
    workload: Workload


def make_plan(
    folders: Sequence[Path] = (),
    corpus: str | None = None,
    only: Sequence[str] = (),
    text: Path | None = None,
    encoding: str = "utf-8",
    to: str | None = None,
) -> BenchmarkPlan:
    """Plan what to time: `folders`, the active profile's models or the bundled one. `only` picks systems by name."""
    folders = list(map(model_folder, folders)) or built_models(corpus)
    systems = name_systems(folders) or [System("edit", "edit", str(BUNDLED))]
    sources = [
        (PEERS, next(filter(is_autoregressive, systems), None)),
        (NAR_COPIES, next((system for system in systems if system.name == system.kind == "nar"), None)),
        (GENERATORS, next((system for system in systems if Path(system.folder) == DEFAULT_MODEL), None)),
    ]
    names = [system.name for system in systems]
    derived = {name: source for own, source in sources if source for name in own if name not in names}
    known = [*names, *derived]
    if unknown := [name for name in only if name not in known]:
        raise RestyleError(f"Unknown system '{unknown[0]}'. Choose from: {', '.join(known)}.")

    info, home = corpus_of(systems[0]), Path(systems[0].folder).resolve().parent.parent
    to = info.styles[-1] if to is None else to
    for system in systems:
        style_index(corpus_of(system).styles, to)
    in_pipeline = (home / "text/corpus.json").is_file()
    if text:
        workload = from_file(text, encoding, info.tokenizer)
    else:
        workload = from_corpus(home / "text", to, info.tokenizer) if in_pipeline else from_grammar(to, info.tokenizer)
    return BenchmarkPlan(
        corpus or (home.name if in_pipeline else "models" if folders else "bundled"),
        [system for system in systems if system.name in (only or known)],
        {name: source for name, source in derived.items() if name in (only or known)},
        to,
        workload,
    )
