"""What a corpus's reader returns."""

from dataclasses import dataclass, field, replace

from restyle.store.corpus import CorpusInfo, Example
from restyle.store.pairs import Pair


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
    """Dev and test in the corpus's own tokens, which BLEU compares."""
    normalize = raw.info.tokenizer.normalize
    dev, test = (
        [replace(one, source=normalize(one.source), references=list(map(normalize, one.references))) for one in split]
        for split in (raw.dev, raw.test)
    )
    return replace(raw, dev=dev, test=test, typed=raw)
