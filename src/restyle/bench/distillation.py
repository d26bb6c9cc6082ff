"""How near a student comes to its teacher: `python -m restyle.bench.distillation --help`.

The teacher is Llama 3, by its released rewrites of ParaDetox (Moskovskiy et al. 2024). No server is asked.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, NamedTuple

import typer

from restyle.api.fallback import is_unsure
from restyle.api.model import load
from restyle.api.results import Result
from restyle.bench.tables import escaped_table
from restyle.core.errors import exit_on_error
from restyle.data.corpora.catalogue import fetch_corpus
from restyle.data.corpora.paradetox import llama_outputs, read_paradetox
from restyle.data.corpora.prepare import held_out, is_held_out
from restyle.data.corpora.settings import ParadetoxData
from restyle.data.corpus import CorpusInfo, Pair
from restyle.methods.llm.model import faults
from restyle.methods.llm.replies import Fault, Reply, check_reply
from restyle.metrics.scoring import SystemScores, compare
from restyle.training.run import TrainOptions
from restyle.training.student import train_student


class Released(NamedTuple):
    """Each list has sources and their replies, as typed."""

    info: CorpusInfo
    train: list[tuple[str, Reply]]
    """These are in a random order, and have no dev or test text."""
    test: list[tuple[str, Reply]]


def read_released(folder: Path, settings: ParadetoxData) -> Released:
    """Split as the grid splits the corpus. The files are fetched to `folder` if they are not there."""
    if not folder.exists():
        fetch_corpus(settings, folder)
    raw = read_paradetox(folder, settings)
    # Where a text has both kinds of quotation mark, the released file has a backslash before each apostrophe.
    outputs = {source: text.replace("\\'", "'") for source, text in llama_outputs(folder).items()}
    typed, barred = raw.typed or raw, held_out(raw.dev + raw.test, raw.info)
    sources = dict.fromkeys(pair.source for pair in raw.pairs)
    train = [text for text in sources if not is_held_out(Pair(text, outputs[text], "", ""), barred, raw.info)]
    random.Random(settings.seed).shuffle(train)
    splits = train, [each.source for each in typed.test]
    return Released(raw.info, *([(text, Reply(outputs[text])) for text in split] for split in splits))


_STYLE, _TO, _TEACHER = "toxic", "neutral", "Llama 3"
_CONFIDENCES = (0, 0.2, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1)
_COLUMNS = ("overall", "style", "meaning", "fluency")


def train(released: Released, size: int | None, student: TrainOptions) -> None:
    """Train as `restyle distill` does, but on tokens, or spacing and case alone would tell the two sides apart."""
    normalize = released.info.tokenizer.normalize
    answers = {source: check_reply(source, reply) for source, reply in released.train[:size]}
    rewritten = ((source, text) for source, text in answers.items() if not isinstance(text, Fault))
    pairs = [Pair(normalize(source), normalize(text), _STYLE, _TO) for source, text in rewritten]
    print("\n".join(train_student(student, pairs, faults(answers.values()), [_TO])[1]), flush=True)


def fallback_curve(
    results: Sequence[Result], student: Sequence[float], teacher: Sequence[float | None]
) -> Iterator[tuple[float, float, float, float]]:
    """Yield the share of rows sent at each confidence, the mean score, and the mean if they were random rows.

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
    yield escaped_table(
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
    vetted = [
        None if isinstance(check_reply(*row), Fault) else score for row, score in zip(released.test, whole, strict=True)
    ]
    for name, own in results.items():
        curve = fallback_curve(own, _overall(scores[name]), vetted)
        yield escaped_table(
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
            train(released, size or None, TrainOptions(out, variant, minutes))
    print("\n\n".join(_tables(released._replace(test=released.test[:rows]), list(students.values()))))


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)
