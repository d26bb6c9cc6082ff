"""Normalising a corpus, and keeping its held-out text out of training."""

from dataclasses import replace
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.data.corpora.settings import ReviewData
from restyle.data.corpus import Benchmark, Corpus, CorpusInfo, Example, Pair, RawCorpus
from restyle.text.tokens import fingerprint


class Prepared(NamedTuple):
    corpus: Corpus
    benchmark: Benchmark
    counts: dict[str, int]


def prepare(raw: RawCorpus, *, needs_test: bool = True) -> Prepared:
    """Drop training lines that are dev or test text, and dev examples that are test text, ignoring case and spaces."""
    normalize, typed = raw.info.tokenizer.normalize, raw.typed or raw
    test_text, everything = held_out(raw.test, raw.info), held_out(raw.dev + raw.test, raw.info)
    sources = {fingerprint(normalize(example.source)) for example in raw.dev + raw.test}
    rows = [row for row, example in enumerate(raw.dev) if fingerprint(normalize(example.source)) not in test_text]
    dev_examples, typed_examples = [raw.dev[row] for row in rows], [_on_one_line(typed.dev[row]) for row in rows]

    counts = {"dropped_as_dev_or_test": 0, "dropped_as_reference": 0}
    train, typed_train = ({style: list[str]() for style in raw.info.styles} for _ in range(2))
    for style, kept in train.items():
        for text in raw.train[style]:
            if (line := normalize(text)) and (key := fingerprint(line)) in everything:
                counts["dropped_as_dev_or_test" if key in sources else "dropped_as_reference"] += 1
            elif line:
                kept.append(line)
                typed_train[style].append(" ".join(text.split()))
    pairs = [pair for pair in raw.pairs if all(pair) and not is_held_out(pair, everything, raw.info)]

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
    corpus, typed_test = Corpus(raw.info, train, dev, dev_examples), list(map(_on_one_line, typed.test))
    as_typed = Corpus(raw.info, typed_train, {style: _dev_text(typed_examples, style) for style in dev}, typed_examples)
    corpus = replace(corpus, typed=None if as_typed == corpus else as_typed, pairs=pairs)
    return Prepared(corpus, Benchmark(raw.test, raw.released, None if typed_test == raw.test else typed_test), counts)


def with_less_training(raw: RawCorpus, step: int) -> RawCorpus:
    """Keep one in every `step` training sentences, and say so in the corpus's description."""
    if step == 1:
        return raw
    info = raw.info.model_copy(update={"training_text": f"one sentence in {step} of {raw.info.training_text}"})
    return replace(raw, info=info, train={style: lines[::step] for style, lines in raw.train.items()})


def thinned(benchmark: Benchmark, settings: ReviewData) -> Benchmark:
    """Keep the test sentences and released systems that the settings ask for. Call it after the leak filter."""
    names, step = list(benchmark.released) if settings.released is None else settings.released, settings.test_step
    if unknown := [name for name in names if name not in benchmark.released]:
        raise RestyleError(f"data.released names '{unknown[0]}'. Choose from: {', '.join(benchmark.released)}.")
    released = {name: benchmark.released[name][::step] for name in names}
    return Benchmark(benchmark.examples[::step], released, benchmark.typed and benchmark.typed[::step])


def held_out(examples: list[Example], info: CorpusInfo) -> set[str]:
    """Return the fingerprint of each source and reference."""
    texts = (text for example in examples for text in (example.source, *example.references, example.raw_reference))
    return {fingerprint(info.tokenizer.normalize(text)) for text in texts if text}


def is_held_out(pair: Pair, fingerprints: set[str], info: CorpusInfo) -> bool:
    return any(fingerprint(info.tokenizer.normalize(text)) in fingerprints for text in pair[:2])


def _on_one_line(example: Example) -> Example:
    return example.tokenized(lambda text: " ".join(text.split()))


def _dev_text(examples: list[Example], style: str) -> list[str]:
    """Collect a style's dev text. One that is only ever a target, as in ParaDetox, takes the first references."""
    own = [example.source for example in examples if example.style == style]
    return own or [example.references[0] for example in examples if example.to == style and example.references]
