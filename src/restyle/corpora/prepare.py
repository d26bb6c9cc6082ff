"""Normalising a corpus, and keeping its held-out text out of training."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.corpora.raw import RawCorpus
from restyle.store.corpus import Benchmark, Corpus, Example
from restyle.text.tokens import fingerprint


class Prepared(NamedTuple):
    corpus: Corpus
    benchmark: Benchmark
    counts: dict[str, int]


def prepare(raw: RawCorpus, *, needs_test: bool = True) -> Prepared:
    """Drop training lines that are dev or test text, and dev examples that are test text, ignoring case and spaces."""
    normalize = raw.info.tokenizer.normalize
    test_text = _keys(_sources(raw.test), normalize) | _keys(_references(raw.test), normalize)
    dev_examples = [example for example in raw.dev if fingerprint(normalize(example.source)) not in test_text]
    sources = _keys(_sources(raw.dev + raw.test), normalize)
    references = _keys(_references(raw.dev + raw.test), normalize)

    counts = {"dropped_as_dev_or_test": 0, "dropped_as_reference": 0}
    train: dict[str, list[str]] = {style: [] for style in raw.info.styles}
    for style, kept in train.items():
        for line in filter(None, map(normalize, raw.train[style])):
            if fingerprint(line) in sources:
                counts["dropped_as_dev_or_test"] += 1
            elif fingerprint(line) in references:
                counts["dropped_as_reference"] += 1
            else:
                kept.append(line)

    dev = {style: [normalize(line) for line in _dev_text(dev_examples, style)] for style in raw.info.styles}
    for split, styles in (("training", train), ("dev", dev)):
        for style, lines in styles.items():
            if not lines:
                raise RestyleError(
                    f"The style '{style}' has no {split} text once empty lines and copies of held-out lines are "
                    "dropped. Every style needs sentences of its own: check its files."
                )
    if needs_test and not raw.test:
        raise RestyleError("The corpus has no test text. Check its test files.")
    counts |= {f"train_{style}": len(lines) for style, lines in train.items()}
    counts |= {"dev": len(dev_examples), "dev_dropped_as_test": len(raw.dev) - len(dev_examples), "test": len(raw.test)}
    return Prepared(Corpus(raw.info, train, dev, dev_examples), Benchmark(raw.test, raw.released), counts)


def _keys(lines: Iterable[str], normalize: Callable[[str], str]) -> set[str]:
    return {fingerprint(normalize(line)) for line in lines}


def _sources(examples: list[Example]) -> list[str]:
    return [example.source for example in examples]


def _references(examples: list[Example]) -> list[str]:
    return [text for example in examples for text in (*example.references, example.raw_reference) if text]


def _dev_text(examples: list[Example], style: str) -> list[str]:
    """A style that is only ever a target, as in ParaDetox, takes its dev text from the first references."""
    own = [example.source for example in examples if example.style == style]
    return own or [example.references[0] for example in examples if example.to == style and example.references]
