"""What a rewrite reports. Offsets count characters of the source, as Python's slices do."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from typing import Any, NamedTuple, TypeVar

from restyle.methods.rewriter import Status
from restyle.text.documents.passages import split_lines

EMPTY = "empty"
"""The status of a blank text."""
PARTLY_CHANGED = "partly changed"
"""The status of a text in which some sentences were rewritten, and others were not transferred."""
NO_PROSE = "it has no prose to rewrite, or no style to be given"
STUDENT, TEACHER = "student", "teacher"
_WORST_FIRST = (Status.NOT_TRANSFERRED, Status.CHANGED, Status.NO_CHANGE_FOUND, Status.IN_STYLE)
_T = TypeVar("_T")


class Replacement(NamedTuple):
    """One edit, by which `source[start:end]`, which is `old`, became `new`."""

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
    reason: str | None = None
    """Why it was left as it was, unless it is in the style already."""
    refused: str | None = None
    """The rewrite that was not made, if there was one."""


@dataclass(frozen=True)
class Result:
    """One text, of any number of sentences."""

    source: str
    edits: list[Replacement]
    sentences: list[Sentence]
    answered_by: list[str] | None = None
    """With a fallback, this says `student` or `teacher` for each sentence."""
    is_line: bool = False
    """Whether it is one line of a document. Such a line may well hold no prose, and is then empty."""
    alternatives: list["Result"] | None = None
    """Where they were asked for, these are whole rewrites of the source. One that equals this result comes first."""

    @property
    def output(self) -> str:
        return "".join([kept + new for kept, _, new in self.parts()])

    @property
    def status(self) -> str:
        """The status of its worst sentence, or `partly changed`."""
        found = {sentence.status for sentence in self.sentences}
        if {Status.CHANGED, Status.NOT_TRANSFERRED} <= found:
            return PARTLY_CHANGED
        default = Status.NOT_TRANSFERRED if self.source.strip() and not self.is_line else EMPTY
        return str(next((status for status in _WORST_FIRST if status in found), default))

    @property
    def confidence(self) -> float | None:
        """The confidence of its least sure sentence, where one that needed a change and has none counts as 0."""
        judged = [sentence.confidence for sentence in self.sentences if sentence.status != Status.NO_CHANGE_FOUND]
        return None if all(value is None for value in judged) else min(value or 0.0 for value in judged)

    @property
    def reason(self) -> str | None:
        """The reason why its worst sentence was left."""
        if not self.sentences:
            return None if self.status == EMPTY else NO_PROSE
        return self._worst().reason

    @property
    def refused(self) -> str | None:
        """The rewrite of its worst sentence that was not made."""
        return self._worst().refused if self.sentences else None

    def _worst(self) -> Sentence:
        return min(self.sentences, key=lambda each: (not each.reason, _WORST_FIRST.index(each.status)))

    def by_line(self) -> list["Result"]:
        """Return a result for each line, without its ending. A sentence that spans lines has a part in each."""
        lines = split_lines(self.source)
        starts = [0, *accumulate(map(len, lines))]
        results = [
            Result(line.rstrip("\r\n"), [], [], None if self.answered_by is None else [], True) for line in lines
        ]
        for edit in self.edits:
            row = min(bisect_right(starts, edit.start), len(lines)) - 1
            results[row].edits.append(edit._replace(start=edit.start - starts[row], end=edit.end - starts[row]))
        for number, sentence in enumerate(self.sentences):
            for row in range(bisect_right(starts, sentence.start) - 1, bisect_right(starts, sentence.end - 1)):
                start, end = max(0, sentence.start - starts[row]), sentence.end - starts[row]
                results[row].sentences.append(sentence._replace(start=start, end=min(end, len(results[row].source))))
                if (authors := results[row].answered_by) is not None and self.answered_by:
                    authors.append(self.answered_by[number])
        if self.alternatives is None:
            return results
        rows = zip(results, *(other.by_line() for other in self.alternatives), strict=True)
        return [replace(line, alternatives=list(distinct_rewrites(others))) for line, *others in rows]

    @classmethod
    def joined(cls, parts: Sequence["Result"]) -> "Result":
        """Join the results of consecutive parts of a text into one."""
        if len(parts) == 1:
            return parts[0]
        edits, sentences, offset = list[Replacement](), list[Sentence](), 0
        for part in parts:
            edits += (each._replace(start=each.start + offset, end=each.end + offset) for each in part.edits)
            sentences += (each._replace(start=each.start + offset, end=each.end + offset) for each in part.sentences)
            offset += len(part.source)
        authors = [part.answered_by for part in parts if part.answered_by is not None]
        whole = cls(
            "".join(part.source for part in parts), edits, sentences, list(chain(*authors)) if authors else None
        )
        if not parts or parts[0].alternatives is None:
            return whole
        ranked = [part.alternatives or [replace(part, alternatives=None)] for part in parts]
        return replace(whole, alternatives=list(distinct_rewrites(map(cls.joined, rank_by_rank(ranked)))))

    def parts(self) -> list[tuple[str, str, str]]:
        """Return the whole text in order, as (kept, removed, written)."""
        parts, position = [], 0
        for start, end, old, new in self.edits:
            parts.append((self.source[position:start], old, new))
            position = end
        return [*parts, (self.source[position:], "", "")]

    def as_dict(self) -> dict[str, Any]:
        """Return the record that `--format jsonl` writes."""
        sentences = [sentence._asdict() for sentence in self.sentences]
        for sentence, author in zip(sentences, self.answered_by or (), strict=False):
            sentence["answered_by"] = author
        record = {
            **{name: getattr(self, name) for name in ("source", "output", "status", "confidence", "reason", "refused")},
            "edits": [edit._asdict() for edit in self.edits],
            "sentences": sentences,
        }
        if self.alternatives is not None:
            record["alternatives"] = [{"output": one.output, "confidence": one.confidence} for one in self.alternatives]
        return record


def rank_by_rank(rankings: Collection[Sequence[_T]]) -> Iterator[list[_T]]:
    """Yield the first of each ranking, then the second of each, and so on. One that has run out gives its first."""
    for rank in range(max(map(len, rankings), default=0)):
        yield [own[rank] if rank < len(own) else own[0] for own in rankings]


def distinct_rewrites(results: Iterable[Result]) -> Iterator[Result]:
    """Yield the first result with each output, and none that leaves its source as it was."""
    seen = set[str]()
    for result in results:
        if (output := result.output) != result.source and output not in seen:
            seen.add(output)
            yield result
