"""A small model that passes the sentences it is unsure of to a large one."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from restyle.api.frames import listed_targets, listed_texts, shaped_like
from restyle.api.keeping import Keep, makes_formula, touches
from restyle.api.model import Model, Target, load
from restyle.api.results import STUDENT, TEACHER, Replacement, Result, Sentence
from restyle.core.errors import RestyleError
from restyle.rewriting.rewriter import Status

Folder = str | PathLike[str]


def load_fallback(path: Folder | None, below: float, teacher: Folder | None = None) -> "Fallback":
    """The model at `path`, with the teacher that `restyle distill` left in its folder unless another is named."""
    student = load(path)
    if teacher is None and not (path and (teacher := Path(path, TEACHER).expanduser()).is_dir()):
        raise RestyleError("This model has no teacher of its own to fall back on. Name a model folder as --teacher.")
    return Fallback(student, load(teacher), below)


class Fallback:
    """The teacher gets each sentence for which the student's confidence is under `below`, or missing.

    Where the teacher has no answer, as when its reply is dropped, the student's stands.
    """

    def __init__(self, student: Model, teacher: Model, below: float) -> None:
        if not 0 <= below <= 1:
            raise RestyleError(f"The confidence to fall back at is {below}, and must be from 0 to 1.")
        if not student.has_confidence:
            raise RestyleError(
                "This model has no confidence to fall back by: only edit, pretrained and compact models do."
            )
        self.student, self.teacher, self.below, self.styles = student, teacher, below, student.styles

    def transfer(
        self,
        texts: Any,
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
    ) -> Any:
        """As `Model.transfer`."""
        values = listed_texts(texts)
        results = self.rewrite(
            values, listed_targets(to, texts, len(values), self.styles), strength, keep, min_confidence
        )
        pairs = zip(values, results, strict=True)
        return shaped_like(texts, [result.output if result.edits else value for value, result in pairs])

    def rewrite(
        self,
        texts: str | Iterable[str],
        to: Target,
        strength: float | None = None,
        keep: Iterable[str] = (),
        min_confidence: float | None = None,
    ) -> list[Result]:
        """As `Model.rewrite`, with each result's `answered_by`.

        `strength` and `min_confidence` are the student's. At strength 0 nothing is sent.
        """
        values, keep = listed_texts(texts), [keep] if isinstance(keep, str) else list(keep)
        targets = listed_targets(to, texts, len(values), self.styles)
        results = self.student.rewrite(values, targets, strength, keep, min_confidence)
        unsure = [
            (row, sentence)
            for row, result in enumerate(results)
            for sentence in result.sentences
            if strength != 0 and is_unsure(sentence, self.below)
        ]
        found = self.teacher.rewrite(
            [results[row].source[each.start : each.end] for row, each in unsure], [targets[row] for row, _ in unsure]
        )
        answers: dict[int, dict[Sentence, Result]] = {}
        for (row, sentence), answer in zip(unsure, found, strict=True):
            answers.setdefault(row, {})[sentence] = answer
        kept = Keep(keep)
        return [_merged(result, answers.get(row, {}), kept) for row, result in enumerate(results)]


def is_unsure(sentence: Sentence, below: float) -> bool:
    return (sentence.confidence or 0) < below


def _merged(result: Result, answers: dict[Sentence, Result], keep: Keep) -> Result:
    """A teacher's rewrite is taken whole or not at all, since half of one seldom reads well."""
    edits, sentences, authors = list[Replacement](), [], []
    protected, own = keep.places(result.source) if answers else set(), list(reversed(result.edits))
    for sentence in result.sentences:
        ours = list(_up_to(sentence.end, own))
        answer, shift = answers.get(sentence), sentence.start
        theirs = (
            [Replacement(start + shift, end + shift, *texts) for start, end, *texts in answer.edits] if answer else []
        )
        if (
            not answer
            or answer.status == Status.NOT_TRANSFERRED
            or any(touches(edit, protected) for edit in theirs)
            or any(makes_formula(result.source, [*edits, *theirs[:n]], edit) for n, edit in enumerate(theirs))
        ):
            edits += ours
            sentences.append(sentence)
            authors.append(STUDENT)
        else:
            edits += theirs
            sentences.append(sentence._replace(status=Status(answer.status), confidence=answer.confidence))
            authors.append(TEACHER)
    return Result(result.source, edits, sentences, authors)


def _up_to(end: int, stack: list[Replacement]) -> Iterator[Replacement]:
    while stack and stack[-1].end <= end:
        yield stack.pop()
