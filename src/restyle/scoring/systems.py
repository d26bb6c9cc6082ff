"""Scoring one system's outputs, or comparing several systems'."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from restyle.core.errors import RestyleError
from restyle.core.extras import needing_score
from restyle.metrics.bootstrap import paired_p, resample
from restyle.metrics.columns import QUALITY
from restyle.metrics.score_file import WordColumns, make_examples
from restyle.metrics.statistics import scores_of
from restyle.scoring.results import ScoredSentence, SystemScores
from restyle.text.styles import style_name

if TYPE_CHECKING:
    from restyle.scoring.judging import Examples, Judged


def score(
    outputs: Iterable[str], sources: Iterable[str], to: str | Iterable[str] | None = None, **options: Any
) -> SystemScores:
    """Score one output for each source. `to` is the style that was wanted, of all or of each. See `compare`.

    >>> restyle.score(["The staff was polite."], ["The staff was rude."], to="positive").overall
    """
    return compare({"outputs": outputs}, sources, to, **options)["outputs"]


def compare(
    systems: Mapping[str, Iterable[str]],
    sources: Iterable[str],
    to: str | Iterable[str] | None = None,
    *,
    references: Sequence[Iterable[str]] = (),
    raw_references: Iterable[str] | None = None,
    examples: "Examples | None" = None,
    judges: str | Path | None = None,
    tokenize: bool = False,
    tokenizer: str | None = None,
    quality: bool | Literal["if possible"] = True,
    directions: Iterable[str] | None = None,
    names: Sequence[str] = (),
    encoding: str = "utf-8",
) -> dict[str, SystemScores]:
    """Score each system's outputs, and test each against the first.

    `references` has a list for each person, which is blank where that person gave none. `examples` are texts by style,
    or a file of them in `encoding`, for a style that is not built in. `quality=False` leaves out the four columns that
    need the extra `score`. `bleu` is averaged over `directions`, which are by default the target styles. Warnings call
    the sources and each list of references by their `names`.
    """
    sources = _texts(sources, "sources")
    if not sources or not systems:
        raise RestyleError("There is nothing to score. Give at least one source, and an output for it.")
    outputs = {name: _texts(lines, name, len(sources)) for name, lines in systems.items()}
    people = [_texts(lines, "each list of references", len(sources)) for lines in references]
    raw = None if raw_references is None else _texts(raw_references, "raw_references", len(sources))
    targets = _targets(to, len(sources))
    if judges and to is None:
        raise RestyleError("--judges and --to go together: the judges need to know which style was wanted.")
    cases = make_examples(sources, targets, people, raw)
    if directions is not None:
        groups = _texts(directions, "directions", len(sources))
        cases = [replace(case, style=group) for case, group in zip(cases, groups, strict=True)]

    words = WordColumns(Path(judges) if judges else None, tokenize, tokenizer)
    source_name, *people_names = names or ["sources", *(f"references[{number}]" for number in range(len(people)))]
    named = dict(zip(people_names, people, strict=True))
    warnings = [*words.warnings({source_name: sources, **outputs, **named}), *_holding_sources(named, sources)]
    measured = [words.measure(lines, cases) for lines in (*outputs.values(), sources)]
    columns = [scores | dict.fromkeys(QUALITY) for scores, _ in measured]
    statistics, signatures = [rows for _, rows in measured], words.signatures(cases)
    sentences = [
        [ScoredSentence(line, *row) for line, row in enumerate(zip(sources, lines, targets, strict=True), 1)]
        for lines in outputs.values()
    ]

    judged = None
    try:
        if quality:
            judged = _judge(outputs, sources, targets, examples, encoding, warnings if judges else None)
    except RestyleError as error:
        if quality is True:
            raise
        warnings.append(f"{', '.join(QUALITY)} are left blank. {error}")
    if judged:
        warnings, signatures = warnings + judged.warnings, signatures | judged.signatures
        for number, rows in enumerate(judged.statistics):
            columns[number], statistics[number] = columns[number] | scores_of(rows), statistics[number] | rows
        for some, qualities in zip(sentences, judged.qualities, strict=False):
            some[:] = [each._replace(**scores._asdict()) for each, scores in zip(some, qualities, strict=True)]

    tests: list[dict[str, float]] = [{}]
    if len(outputs) > 1:
        runs = {name: [rows] for name, rows in zip(outputs, statistics, strict=False)}
        first, *others = resample(runs, [f"{case.style} {case.to}" for case in cases]).values()
        tests += [{column: paired_p(other[column] - first[column]) for column in first} for other in others]
    signatures = {column: text for column, text in signatures.items() if columns[0][column] is not None}
    return {
        name: SystemScores(columns[number], columns[-1], signatures, sentences[number], warnings, tests[number])
        for number, name in enumerate(outputs)
    }


def _judge(
    outputs: Mapping[str, list[str]],
    sources: list[str],
    targets: Sequence[str | None],
    examples: "Examples | None",
    encoding: str,
    warnings: list[str] | None,
) -> "Judged":
    """With a list for `warnings`, an unknown style is no error, since a corpus's own judges know it."""
    with needing_score():
        from restyle.scoring.judging import judge, make_scorer

    scorer = make_scorer(examples, encoding)
    if warnings is not None and (unknown := {to for to in targets if to} - set(scorer.styles)):
        warnings.append(f"style and overall are left blank. They need --examples of the style '{min(unknown)}'.")
        targets = [None] * len(targets)
    return judge(scorer, outputs, sources, targets)


def _texts(texts: Iterable[str], name: str, count: int | None = None) -> list[str]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise RestyleError(f"{name} must be a list of texts, and is a {type(texts).__name__}. Put it in a list.")
    found = list(texts)
    if others := [row for row, text in enumerate(found) if not isinstance(text, str)]:
        raise RestyleError(
            f"Item {others[0]} of {name} is {found[others[0]]!r}, not text. Give '' where there is none."
        )
    if count is not None and len(found) != count:
        raise RestyleError(f"There are {count} sources, and {len(found)} in {name}. They must match one for one.")
    return [" ".join(text.encode(errors="replace").decode().split()) for text in found]


def _targets(to: str | Iterable[str] | None, count: int) -> Sequence[str | None]:
    if to is None:
        return [None] * count
    targets = list(map(style_name, [to] * count if isinstance(to, str) else _texts(to, "the target styles", count)))
    if "" in targets:
        raise RestyleError(f"Line {targets.index('') + 1} has no target style. Give one for every line.")
    return targets


def _holding_sources(references: Mapping[str, list[str]], sources: list[str]) -> Iterable[str]:
    for name, lines in references.items():
        pairs = zip(sources, lines, strict=True)
        if 2 * sum(line.lstrip('"').startswith(one) and len(line) > 1.5 * len(one) > 0 for one, line in pairs) > len(
            lines
        ):
            yield f"{name}: most lines start with their source, as if the file had two columns. Keep only the rewrite."
