"""`restyle.score` and `restyle.compare`, which score anyone's outputs with no pipeline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from restyle.core.errors import RestyleError, needing
from restyle.data.corpus import Example
from restyle.metrics.metric import QUALITY, Metric, Scores, Statistics, SystemOutputs, measure, scores_of, signatures_of
from restyle.metrics.overlap import overlap_metrics
from restyle.metrics.significance import Bootstrap
from restyle.text.bleu import bleu_tokenizer
from restyle.text.styles import style_name
from restyle.text.tokens import Tokenizer, is_unspaced

if TYPE_CHECKING:
    from restyle.metrics.judges import Judges
    from restyle.metrics.quality.columns import Examples

_MAX_UNKNOWN_SHARE = 0.25
"""The share of the sources' words that a corpus's judges may never have seen."""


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
    """The scores have the names that they have in results.csv."""
    copy: Scores
    """What copying the sources would get."""
    signatures: dict[str, str]
    sentences: list[ScoredSentence] = field(repr=False)
    warnings: list[str]
    p: dict[str, float]
    """Each column's p in the paired test against the first system. The first itself has none."""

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
        """Return the worst sentences by `overall`, or without a target style by `meaning` times `fluency`."""
        ranks = {
            each: each.meaning * each.fluency if each.overall is None else each.overall
            for each in self.sentences
            if each.meaning is not None and each.fluency is not None
        }
        return sorted(ranks, key=ranks.__getitem__)[:count]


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
    """Score each system's outputs, and test each against the first. A line whose source is blank is not scored.

    `references` has a list for each person, which is blank where that person gave none. `examples` are texts by style,
    or a file of them in `encoding`, for a style that is not built in. `quality=False` leaves out the four columns that
    need the extra `score`. `bleu` is averaged over `directions`, which are by default the target styles. Warnings call
    the sources and each list of references by their `names`.
    """
    sources = _texts(sources, "sources")
    if not any(sources) or not systems:
        raise RestyleError("There is nothing to score. Give at least one source, and an output for it.")
    outputs = {name: _texts(lines, name, len(sources)) for name, lines in systems.items()}
    people = [_texts(lines, "each list of references", len(sources)) for lines in references]
    raw = [""] * len(sources) if raw_references is None else _texts(raw_references, "raw_references", len(sources))
    targets = _targets(to, sources)
    if judges and to is None:
        raise RestyleError("--judges and --to go together: the judges need to know which style was wanted.")
    groups = [""] * len(sources) if directions is None else _texts(directions, "directions", len(sources))
    cases = [
        Example(source, group, target, list(filter(None, rewrites)), raw_rewrite or None)
        for source, group, target, raw_rewrite, *rewrites in zip(sources, groups, targets, raw, *people, strict=True)
        if source
    ]
    given = {name: SystemOutputs(list(compress(lines, sources)), cases) for name, lines in outputs.items()}
    copies = SystemOutputs([case.source for case in cases], cases)
    source_name, *people_names = names or ["sources", *(f"references[{number}]" for number in range(len(people)))]
    named = {name: list(compress(lines, sources)) for name, lines in zip(people_names, people, strict=True)}
    texts = {source_name: copies.outputs, **{name: system.outputs for name, system in given.items()}, **named}

    opened = _open_judges(Path(judges)) if judges else None
    metrics = _classic_metrics(cases, opened, tokenize, tokenizer)
    warnings = [
        *_tokenizing_warnings(texts, tokenize, tokenizer),
        *(_unknown_word_warnings(opened, sources) if opened else ()),
        *_holding_sources(named, copies.outputs),
        *_without_sources(outputs, sources),
    ]
    try:
        if quality:
            more, doubts = _judge(given, copies, examples, encoding, has_judges=bool(judges))
            metrics, warnings = metrics + more, warnings + doubts
    except RestyleError as error:
        if quality is True:
            raise
        warnings.append(f"{', '.join(QUALITY)} are left blank. {error}")

    statistics = {name: measure(metrics, system) for name, system in given.items()}
    first, tests = next(iter(given)), _tests_against_first(statistics, cases)
    signatures = signatures_of(metric for metric in metrics if metric.column in statistics[first])
    copied = scores_of(measure(metrics, copies))
    return {
        name: SystemScores(
            scores_of(rows),
            copied,
            signatures,
            _sentences(sources, outputs[name], targets, rows),
            warnings,
            tests[name],
        )
        for name, rows in statistics.items()
    }


def _open_judges(folder: Path) -> "Judges":
    from restyle.metrics.judges import Judges  # Needs torch, which BLEU alone does not.

    return Judges(folder)


def _classic_metrics(
    examples: list[Example], judges: "Judges | None", tokenize: bool, tokenizer: str | None
) -> list[Metric]:
    """List the papers' metrics. `tokenize` applies the project's convention, and `tokenizer` is sacrebleu's."""
    if tokenize and tokenizer:
        raise RestyleError("Choose one of --tokenize and --tokenizer: each splits the text in its own way.")
    own = judges.tokenizer if judges else Tokenizer()
    split = cache(own.normalize if tokenize else bleu_tokenizer(tokenizer or "none"))
    tokens = [each.tokenized(split) for each in examples]
    if tokenizer:
        tokens = [replace(each, raw_reference=each.raw_reference and split(each.raw_reference)) for each in tokens]

    def on_tokens(metric: Metric) -> Metric:
        return metric._replace(
            statistics=lambda system: metric.statistics(SystemOutputs(list(map(split, system.outputs)), tokens))
        )

    words = overlap_metrics(examples, "case:lc|tok:restyle" if tokenize else f"case:mixed|tok:{tokenizer or 'none'}")
    judged = judges.metrics() if judges else []
    return [*map(on_tokens, words), *(map(on_tokens, judged) if tokenize else judged)]


def _judge(
    systems: Mapping[str, SystemOutputs],
    copies: SystemOutputs,
    examples: "Examples | None",
    encoding: str,
    has_judges: bool,
) -> tuple[list[Metric], list[str]]:
    """Return the four metrics of quality, with warnings. A style may be one that only a corpus's judges know."""
    with needing("score"):
        from restyle.metrics.quality.columns import judge_systems, make_scorer

    scorer, targets = make_scorer(examples, encoding), {example.to for example in copies.examples if example.to}
    unknown = sorted(targets - set(scorer.styles))[:1] if has_judges else []
    metrics, warnings = judge_systems(scorer, systems, copies, targeted=bool(targets) and not unknown)
    blanks = [f"style and overall are left blank. They need --examples of the style '{style}'." for style in unknown]
    return metrics, blanks + warnings


def _tests_against_first(statistics: Mapping[str, Statistics], examples: list[Example]) -> dict[str, dict[str, float]]:
    first, *others = statistics
    if not others:
        return {first: {}}
    bootstrap = Bootstrap({name: [rows] for name, rows in statistics.items()}, [each.direction for each in examples])
    return {first: {}} | {
        name: {
            column: bootstrap.difference([(name, first)], column).p
            for column in statistics[first]
            if column in statistics[name]
        }
        for name in others
    }


def _sentences(sources: list[str], outputs: list[str], targets: list[str], found: Statistics) -> list[ScoredSentence]:
    """List every line. `found` has rows only for those with a source, and the others get no scores."""
    rows = {column: iter(found[column]) for column in QUALITY if column in found}
    return [
        ScoredSentence(line, source, output, to or None, **{c: next(own)[0] for c, own in rows.items() if source})
        for line, (source, output, to) in enumerate(zip(sources, outputs, targets, strict=True), 1)
    ]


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


def _targets(to: str | Iterable[str] | None, sources: list[str]) -> list[str]:
    count = len(sources)
    if to is None:
        return [""] * count
    targets = list(map(style_name, [to] * count if isinstance(to, str) else _texts(to, "the target styles", count)))
    if lacking := [row for row in range(count) if sources[row] and not targets[row]]:
        raise RestyleError(f"Line {lacking[0] + 1} has no target style. Give one for every line.")
    return targets


def _without_sources(systems: Mapping[str, list[str]], sources: list[str]) -> Iterable[str]:
    for name, lines in systems.items():
        if rows := [row for row, line in enumerate(lines) if line and not sources[row]]:
            yield f"{name}: line {rows[0] + 1} has no source, and is not scored. Check that the lines match."


def _holding_sources(references: Mapping[str, list[str]], sources: Sequence[str]) -> Iterable[str]:
    for name, lines in references.items():
        pairs = zip(sources, lines, strict=True)
        if 2 * sum(line.lstrip('"').startswith(one) and len(line) > 1.5 * len(one) > 0 for one, line in pairs) > len(
            lines
        ):
            yield f"{name}: most lines start with their source, as if the file had two columns. Keep only the rewrite."


def _tokenizing_warnings(texts: Mapping[str, Sequence[str]], tokenize: bool, tokenizer: str | None) -> Iterator[str]:
    """Warn of the usual reasons for a BLEU that means nothing, or cannot be reproduced."""
    normalize = Tokenizer().normalize
    unspaced = [name for name, lines in texts.items() if is_unspaced(" ".join(lines))]
    typed = [name for name, lines in texts.items() if 2 * sum(normalize(line) != line for line in lines) > len(lines)]
    if unspaced and tokenizer in (None, "none", "13a", "intl"):
        yield (
            f"{', '.join(unspaced)}: the text has no spaces between its words, so BLEU finds almost no match. "
            "Add --tokenizer zh for Chinese, or --tokenizer char."
        )
    elif typed and not tokenize and not tokenizer:
        yield (
            f"{', '.join(typed)}: most lines are not lower-case tokens, and BLEU compares text as given. "
            "Add --tokenize to put every file in one convention."
        )


def _unknown_word_warnings(judges: "Judges", sources: Sequence[str]) -> Iterator[str]:
    known, words = judges.textcnn, [word for line in sources for word in judges.tokenizer.words(line)]
    if (unknown := sum(word not in known.vocabulary for word in words)) > _MAX_UNKNOWN_SHARE * len(words):
        yield (
            f"The judges in {judges.folder} have never seen {unknown / len(words):.0%} of the sources' "
            f"words, so their columns mean little. Their training text: {known.corpus.training_text}."
        )
