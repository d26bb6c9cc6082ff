"""A prepared corpus. Its test half is a separate folder, which no training stage is given."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from restyle.core.schema import Schema, parse
from restyle.store.atomic import read_json, read_stored_lines, whole_folder, write_json, write_lines
from restyle.store.pairs import Pair, load_pairs, save_pairs
from restyle.text.tokens import Tokenizer


@dataclass(frozen=True)
class Example:
    """One sentence to rewrite from `style` to the style `to`."""

    source: str
    style: str
    to: str
    references: list[str] = field(default_factory=list)
    raw_reference: str | None = None
    """Li et al.'s reference, cased and untokenised, in the corpora that have one."""


class CorpusInfo(Schema):
    styles: list[str]
    tokenizer: Tokenizer
    training_text: str
    """Names the training text wherever results are shown."""


@dataclass(frozen=True)
class Corpus:
    """All that training and selection may see. `train` and `dev` hold normalised lines, by style."""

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
        """For each style in order, the words of each sentence of "train" or "dev"."""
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
    """A prepared corpus's description, without its text."""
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
