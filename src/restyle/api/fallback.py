"""A small model that passes the sentences it is unsure of to a large one."""

from collections.abc import Iterator, Sequence
from itertools import compress
from os import PathLike
from pathlib import Path

from restyle.api.joining import SplitPassage, split_sentences
from restyle.api.keeping import Keep, makes_formula, touches
from restyle.api.large_model import LargeModel
from restyle.api.model import Model, load
from restyle.api.results import STUDENT, TEACHER, Replacement, Result, Sentence
from restyle.api.texts import Options, TextRewriter, checked_share
from restyle.core.errors import RestyleError
from restyle.methods.rewriter import Status
from restyle.text.documents.passages import Passage

Folder = str | PathLike[str]


def load_fallback(
    path: Folder | None, below: float | None = None, teacher: Folder | LargeModel | None = None
) -> "Fallback":
    """Load the model at `path`, with `teacher` or else the one that `restyle distill` left in its folder."""
    student, own = load(path), Path(path or "", TEACHER).expanduser()
    has_own = bool(path) and own.is_dir()
    if teacher is None and not has_own:
        advice = "Name a large model as --llm, or a model folder as --teacher"
        raise RestyleError(f"This model has no teacher of its own to fall back on. {advice}.")
    if isinstance(teacher, LargeModel):
        return Fallback(student, teacher.in_place_of(own) if has_own else teacher, below)
    return Fallback(student, load(teacher or own), below)


class Fallback(TextRewriter):
    """The teacher gets each sentence for which the student's confidence is under `below`, or missing.

    With no `below`, it gets only those that are `not transferred`. Where the teacher lacks the style, or its reply is
    dropped, the student's answer stands.
    """

    def __init__(self, student: Model, teacher: Model, below: float | None) -> None:
        below = None if below is None else checked_share(below, "The confidence to fall back at")
        if below is not None and not student.has_confidence:
            raise RestyleError(
                "This model has no confidence to fall back by: only the default, edit and pretrained ones do."
            )
        self.student, self.teacher, self.below, self.styles = student, teacher, below, student.styles
        self.batch_size, self.is_large = student.batch_size, student.is_large

    @property
    def is_remote(self) -> bool:
        return self.student.is_remote or self.teacher.is_remote

    def connect(self, **options: object) -> None:
        self.student.connect(**options)
        self.teacher.connect(**options)

    @property
    def identity(self) -> str:
        return f"{self.student.identity} {self.teacher.identity} {self.below}"

    def rewrite_passages(
        self, passages: Sequence[Passage], targets: Sequence[str | None], options: Options
    ) -> list[Result]:
        """Rewrite with the student, which `options` apply to, and send what it is unsure of to the teacher.

        At strength 0 nothing is sent.
        """
        if options.alternatives:
            raise RestyleError("A model that falls back on another gives no alternatives. Leave out one of the two.")
        results = self.student.rewrite_passages(passages, targets, options)
        known = self.teacher.choices
        asked = [to if (known is None or to in known) and options.strength != 0 else None for to in targets]
        splits = list(map(self._unsure, passages, results, asked))
        answers, kept = self.teacher.rewrite_split(splits, asked, Options()), Keep(options.keep)
        return [_merged(result, answer, kept) for result, answer in zip(results, answers, strict=True)]

    def _unsure(self, passage: Passage, result: Result, to: str | None) -> SplitPassage:
        """Return the passage with only the sentences that the teacher should be sent."""
        if not (to and any(sent := [is_unsure(sentence, self.below) for sentence in result.sentences])):
            return SplitPassage(passage, None, [])
        split = split_sentences(passage)
        return split._replace(sentences=list(compress(split.sentences, sent)))


def is_unsure(sentence: Sentence, below: float | None) -> bool:
    return sentence.status == Status.NOT_TRANSFERRED if below is None else (sentence.confidence or 0) < below


def _merged(result: Result, taught: Result, keep: Keep) -> Result:
    """Lay the teacher's rewrite over the student's, whole or not at all, since half of one seldom reads well."""
    edits, sentences, authors = list[Replacement](), [], []
    answers = {each.start: each for each in taught.sentences}
    protected, stacks = keep.places(result.source) if answers else set(), (result.edits[::-1], taught.edits[::-1])
    for sentence in result.sentences:
        answer, (ours, theirs) = answers.get(sentence.start), (list(_up_to(sentence.end, own)) for own in stacks)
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
            sentences.append(answer)
            authors.append(TEACHER)
    return Result(result.source, edits, sentences, authors)


def _up_to(end: int, stack: list[Replacement]) -> Iterator[Replacement]:
    while stack and stack[-1].end <= end:
        yield stack.pop()
