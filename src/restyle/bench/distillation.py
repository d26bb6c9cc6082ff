"""How near a student comes to its teacher: `python -m restyle.bench.distillation --help`.

The teacher is Llama 3, by its released rewrites of ParaDetox. No server is asked.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from restyle.api.fallback import is_unsure
from restyle.api.model import load
from restyle.api.results import Result
from restyle.bench.tables import markdown_table
from restyle.chat.replies import Fault, vet
from restyle.chat.teacher import faults
from restyle.core.errors import exit_on_error
from restyle.corpora.settings import ParadetoxData
from restyle.distilling.released import Released, read_released
from restyle.distilling.student import Student
from restyle.scoring.results import SystemScores
from restyle.scoring.systems import compare
from restyle.store.pairs import Pair

_STYLE, _TO, _TEACHER = "toxic", "neutral", "Llama 3"
_CONFIDENCES = (0, 0.2, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1)
_COLUMNS = ("overall", "style", "meaning", "fluency")


def train(released: Released, size: int | None, student: Student) -> None:
    """As `restyle distill` does, but on tokens, or spacing and case alone would tell the two sides apart."""
    normalize = released.info.tokenizer.normalize
    answers = {source: vet(source, reply) for source, reply in released.train[:size]}
    rewritten = ((source, text) for source, text in answers.items() if not isinstance(text, Fault))
    pairs = [Pair(normalize(source), normalize(text), _STYLE, _TO) for source, text in rewritten]
    print("\n".join(student.learn(pairs, faults(answers.values()), [_TO])[1]), flush=True)


def fallback_curve(
    results: Sequence[Result], student: Sequence[float], teacher: Sequence[float | None]
) -> Iterator[tuple[float, float, float, float]]:
    """At each confidence: the share of rows sent, the mean score, and the mean if as many were sent at random.

    The teacher's score is None where its reply is dropped. Its replies are to whole rows, so a row goes whole.
    """
    after = [own if theirs is None else theirs for own, theirs in zip(student, teacher, strict=True)]
    for below in _CONFIDENCES:
        sent = [any(is_unsure(sentence, below) for sentence in result.sentences) for result in results]
        share, mixed = fmean(sent), (new if went else own for went, own, new in zip(sent, student, after, strict=True))
        yield below, share, fmean(mixed), share * fmean(after) + (1 - share) * fmean(student)


def _overall(scores: SystemScores) -> list[float]:
    return [sentence.overall or 0 for sentence in scores.sentences]


def _tables(released: Released, folders: Sequence[Path]) -> Iterator[str]:
    normalize = released.info.tokenizer.normalize
    sources = [normalize(source) for source, _ in released.test]
    results = {folder.name: load(folder).rewrite(sources, _TO) for folder in folders}
    outputs = {_TEACHER: [normalize(reply.text) for _, reply in released.test]}
    outputs |= {name: [normalize(result.output) for result in own] for name, own in results.items()}
    scores = compare(outputs, sources, _TO)
    whole = _overall(scores[_TEACHER])
    yield markdown_table(
        ["System", *_COLUMNS, "% of the teacher", "p"],
        [
            [
                name,
                *(f"{own.columns[column]:.1f}" for column in _COLUMNS),
                f"{100 * fmean(_overall(own)) / fmean(whole):.1f}",
                f"{own.p['overall']:.3f}" if own.p else "",
            ]
            for name, own in scores.items()
        ],
    )
    vetted = [None if isinstance(vet(*row), Fault) else score for row, score in zip(released.test, whole, strict=True)]
    for name, own in results.items():
        curve = fallback_curve(own, _overall(scores[name]), vetted)
        yield markdown_table(
            [f"{name}: --fallback", "% sent", "overall", "overall if sent at random"],
            [
                [f"{below:g}", f"{100 * sent:.1f}", f"{ours:.1f}", f"{chance:.1f}"]
                for below, sent, ours, chance in curve
            ],
        )


def main(
    folder: Annotated[Path, typer.Argument(help="For the downloads and the students. One that is there is kept.")],
    replies: Annotated[list[int], typer.Argument(min=0, help="How many to train each student from. 0 is all.")],
    variant: Annotated[str, typer.Option(help="The students' variant.")] = "pretrained",
    minutes: Annotated[float, typer.Option(help="For each student.")] = 20,
    rows: Annotated[
        int, typer.Option(min=1, help="How many of the test rows to score. They are in a random order.")
    ] = 1000,
) -> None:
    """Train students from Llama 3's rewrites of ParaDetox's training rows, and score them on its test rows."""
    released = read_released(folder / "raw", ParadetoxData(source="paradetox", held_out=1000, seed=0))
    students = {size: folder / f"{variant}-{size or 'all'}" for size in replies}
    for size, out in students.items():
        if not out.exists():
            train(released, size or None, Student(out, variant, minutes))
    print("\n\n".join(_tables(released._replace(test=released.test[:rows]), list(students.values()))))


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)
