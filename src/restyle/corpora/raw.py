"""What a corpus's reader returns."""

from dataclasses import dataclass, field

from restyle.store.corpus import CorpusInfo, Example


@dataclass(frozen=True)
class RawCorpus:
    """A corpus before its training text is normalised and filtered for leaks."""

    info: CorpusInfo
    train: dict[str, list[str]]
    dev: list[Example]
    test: list[Example]
    released: dict[str, list[str]] = field(default_factory=dict)
    """Other systems' outputs, in the order of `test`."""
