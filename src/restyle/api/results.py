"""What a rewrite reports. Offsets count characters of the source, as Python's slices do."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from restyle.rewriting.rewriter import Status

EMPTY = "empty"
"""The status of a blank text."""
STUDENT, TEACHER = "student", "teacher"


class Replacement(NamedTuple):
    """`source[start:end]`, which is `old`, became `new`."""

    start: int
    end: int
    old: str
    new: str


class Sentence(NamedTuple):
    start: int
    end: int
    status: Status
    confidence: float | None
    """The model's probability that the output is right. The default bundled model's is calibrated to grades."""


@dataclass(frozen=True)
class Result:
    """One text, of any number of sentences."""

    source: str
    edits: list[Replacement]
    sentences: list[Sentence]
    answered_by: list[str] | None = None
    """With a fallback, `student` or `teacher` for each sentence."""

    @property
    def output(self) -> str:
        return "".join([kept + new for kept, _, new in self.parts()])

    @property
    def status(self) -> str:
        """`changed` if any sentence is, or else `already in style` if any is."""
        found = {sentence.status for sentence in self.sentences}
        default = Status.NOT_TRANSFERRED if self.source.strip() else EMPTY
        return str(next((status for status in Status if status in found), default))

    @property
    def confidence(self) -> float | None:
        """The mean over the sentences that have one."""
        known = [sentence.confidence for sentence in self.sentences if sentence.confidence is not None]
        return round(fmean(known), 4) if known else None

    def parts(self) -> list[tuple[str, str, str]]:
        """The whole text in order, as (kept, removed, written)."""
        parts, position = [], 0
        for start, end, old, new in self.edits:
            parts.append((self.source[position:start], old, new))
            position = end
        return [*parts, (self.source[position:], "", "")]

    def as_dict(self) -> dict[str, Any]:
        """What `--format jsonl` writes."""
        sentences = [sentence._asdict() for sentence in self.sentences]
        for sentence, author in zip(sentences, self.answered_by or (), strict=False):
            sentence["answered_by"] = author
        return {
            **{name: getattr(self, name) for name in ("source", "output", "status", "confidence")},
            "edits": [edit._asdict() for edit in self.edits],
            "sentences": sentences,
        }
