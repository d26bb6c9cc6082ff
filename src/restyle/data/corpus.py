"""A corpus and its pairs, as read and as prepared. The test half is a separate folder, which no training gets."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from restyle.core.params import Schema, parse
from restyle.core.storage import read_json, read_stored_lines, whole_folder, write_json, write_lines
from restyle.text.tokens import Tokenizer


class Pair(NamedTuple):
    """A text of one style, and its rewrite in the style `to`. Both are as typed."""

    source: str
    target: str
    style: str
    to: str

    def reversed(self) -> "Pair":
        return Pair(self.target, self.source, self.to, self.style)


def with_opposites(pairs: Sequence[Pair]) -> list[Pair]:
    """Give each direction that has no pairs those of its opposite, reversed."""
    directions = {(pair.style, pair.to) for pair in pairs}
    return [*pairs, *(pair.reversed() for pair in pairs if (pair.to, pair.style) not in directions)]


def save_pairs(pairs: Iterable[Pair], path: Path) -> None:
    write_lines(path, (json.dumps(pair._asdict(), ensure_ascii=False) for pair in pairs))


def load_pairs(path: Path) -> list[Pair]:
    return [Pair(**json.loads(line)) for line in read_stored_lines(path)]


@dataclass(frozen=True)
class Example:
    """One sentence to rewrite from `style` to the style `to`."""

    source: str
    style: str
    to: str
    references: list[str] = field(default_factory=list)
    raw_reference: str | None = None
    """Li et al.'s reference, cased and untokenised, in the corpora that have one."""

    @property
    def direction(self) -> str:
        return f"{self.style} {self.to}"

    def tokenized(self, split: Callable[[str], str]) -> "Example":
        """Return the same example, with `split` applied to its source and its references."""
        return replace(self, source=split(self.source), references=list(map(split, self.references)))


class CorpusInfo(Schema):
    styles: list[str]
    tokenizer: Tokenizer
    training_text: str
    """Names the training text wherever results are shown."""


@dataclass(frozen=True)
class Corpus:
    """The text that training and selection may see. `train` and `dev` hold normalised lines, by style."""

    info: CorpusInfo
    train: dict[str, list[str]]
    dev: dict[str, list[str]]
    dev_examples: list[Example]
    typed: "Corpus | None" = None
    """The same lines as they were typed, where any differs."""
    pairs: list[Pair] = field(default_factory=list)
    """People's rewrites of training text, in a corpus that has them."""

    def as_typed(self) -> "Corpus":
        return replace(self.typed, pairs=self.pairs) if self.typed else self

    def save(self, path: Path) -> None:
        with whole_folder(path) as draft:
            write_json(draft / "corpus.json", self.info.model_dump())
            for style in self.info.styles:
                write_lines(draft / "train" / f"{style}.txt", self.train[style])
                write_lines(draft / "dev" / f"{style}.txt", self.dev[style])
            _write_examples(draft / "dev.jsonl", self.dev_examples)
            if self.typed:
                self.typed.save(draft / "typed")
            if self.pairs:
                save_pairs(self.pairs, draft / "pairs.jsonl")

    @classmethod
    def load(cls, path: Path) -> "Corpus":
        info = read_corpus_info(path)
        train, dev = (
            {style: read_stored_lines(path / split / f"{style}.txt") for style in info.styles}
            for split in ("train", "dev")
        )
        typed = cls.load(path / "typed") if (path / "typed").exists() else None
        pairs = load_pairs(path / "pairs.jsonl") if (path / "pairs.jsonl").exists() else []
        return cls(info, train, dev, _read_examples(path / "dev.jsonl"), typed, pairs)

    def words(self, split: str = "train") -> list[list[list[str]]]:
        """Return the words of each sentence of "train" or "dev", for each style in order."""
        lines = {"train": self.train, "dev": self.dev}[split]
        return [[line.split() for line in lines[style]] for style in self.info.styles]


@dataclass(frozen=True)
class Benchmark:
    """The test examples, and the outputs that other systems released for them."""

    examples: list[Example]
    released: dict[str, list[str]]
    typed: list[Example] | None = None
    """The same examples as they were typed, where any differs."""

    def save(self, path: Path) -> None:
        with whole_folder(path) as draft:
            _write_examples(draft / "test.jsonl", self.examples)
            write_json(draft / "released.json", self.released)
            if self.typed:
                _write_examples(draft / "typed.jsonl", self.typed)

    @classmethod
    def load(cls, path: Path) -> "Benchmark":
        typed = _read_examples(path / "typed.jsonl") if (path / "typed.jsonl").exists() else None
        return cls(_read_examples(path / "test.jsonl"), read_json(path / "released.json"), typed)


def read_corpus_info(path: Path) -> CorpusInfo:
    """Return a prepared corpus's description, without its text."""
    return parse(CorpusInfo, read_json(path / "corpus.json"), str(path / "corpus.json"))


def rewrite_examples(examples: Sequence[Example], transfer: Callable[[list[str], str], list[str]]) -> list[str]:
    """Call `transfer(sources, to)` once for each target style, and return its outputs in the examples' order."""
    outputs = {
        to: iter(transfer([example.source for example in examples if example.to == to], to))
        for to in sorted({example.to for example in examples})
    }
    return [next(outputs[example.to]) for example in examples]


def _write_examples(path: Path, examples: Sequence[Example]) -> None:
    write_lines(path, (json.dumps(asdict(example), ensure_ascii=False) for example in examples))


def _read_examples(path: Path) -> list[Example]:
    return [Example(**json.loads(line)) for line in read_stored_lines(path)]


@dataclass(frozen=True)
class RawCorpus:
    """A corpus before its training text is normalised and filtered for leaks."""

    info: CorpusInfo
    train: dict[str, list[str]]
    dev: list[Example]
    test: list[Example]
    released: dict[str, list[str]] = field(default_factory=dict)
    """Other systems' outputs, in the order of `test`."""
    pairs: list[Pair] = field(default_factory=list)
    typed: "RawCorpus | None" = None
    """The same corpus, before `normalize_held_out`."""


def normalize_held_out(raw: RawCorpus) -> RawCorpus:
    """Put dev and test into the corpus's own tokens, which BLEU compares."""
    dev, test = ([each.tokenized(raw.info.tokenizer.normalize) for each in split] for split in (raw.dev, raw.test))
    return replace(raw, dev=dev, test=test, typed=raw)
