"""What scoring gives back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from restyle.metrics.columns import Scores


class ScoredSentence(NamedTuple):
    """The scores run from 0 to 100. None is a blank."""

    line: int
    source: str
    output: str
    to: str | None
    style: float | None = None
    meaning: float | None = None
    fluency: float | None = None
    overall: float | None = None


@dataclass(frozen=True)
class SystemScores:
    columns: Scores
    """By the names in results.csv."""
    copy: Scores
    """What copying the sources would get."""
    signatures: dict[str, str]
    sentences: list[ScoredSentence] = field(repr=False)
    warnings: list[str]
    p: dict[str, float]
    """By column, of the paired test against the first system. The first itself has none."""

    @property
    def style(self) -> float | None:
        return self.columns["style"]

    @property
    def meaning(self) -> float | None:
        return self.columns["meaning"]

    @property
    def fluency(self) -> float | None:
        return self.columns["fluency"]

    @property
    def overall(self) -> float | None:
        return self.columns["overall"]

    def worst(self, count: int = 3) -> list[ScoredSentence]:
        """By `overall`, or without a target style by `meaning` times `fluency`."""
        ranks = {
            each: each.meaning * each.fluency if each.overall is None else each.overall
            for each in self.sentences
            if each.meaning is not None and each.fluency is not None
        }
        return sorted(ranks, key=ranks.__getitem__)[:count]
