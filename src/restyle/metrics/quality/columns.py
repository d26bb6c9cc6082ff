"""The columns `style`, `meaning`, `fluency` and `overall` for a corpus's or a user's systems, and reasons for doubt."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from restyle.core.terminal import tell
from restyle.data.corpora.labelled import read_labelled
from restyle.data.corpora.settings import FilesData
from restyle.metrics.metric import (
    QUALITY,
    Metric,
    SystemOutputs,
    mean_metric,
    measure,
    scores_of,
)
from restyle.metrics.quality.judging import Rewrite
from restyle.metrics.quality.models import JUDGES, TOXICITY, JudgeCheckpoint
from restyle.metrics.quality.scorer import Scorer
from restyle.metrics.quality.styles import NEUTRAL, REGISTERS, SENTIMENTS, STYLES
from restyle.metrics.settings import PretrainedSettings
from restyle.text.language import FOREIGN, foreign_share
from restyle.text.styles import style_name


def quality_judges(pins: PretrainedSettings, source: str) -> list[JudgeCheckpoint]:
    """Return the judges that scoring a corpus from that source can ask for."""
    may_be_toxic = source in ("paradetox", "files")
    return [judge for judge in JUDGES if pins.uses_hub and (judge != TOXICITY or may_be_toxic)]


def corpus_scorer(texts: Mapping[str, Sequence[str]], threads: int = 0) -> Scorer | None:
    """Make a scorer for a corpus with these texts by style. A style that is not built in is learnt from them.

    `neutral` between `negative` and `positive` is not the built-in style, so the styles must match as a whole.
    """
    if foreign_share([text for some in texts.values() for text in some]) > FOREIGN:
        tell(f"The corpus is not in English, so {', '.join(QUALITY)} are left blank.")
        return None
    usual = set(texts) in (set(SENTIMENTS), set(REGISTERS), {"toxic", NEUTRAL})
    return Scorer(texts, built_in=STYLES if usual else (), threads=threads)


def quality_metrics(scorer: Scorer, systems: Iterable[SystemOutputs], *, targeted: bool = True) -> list[Metric]:
    """Make metrics for just these systems, which go to the judges together.

    Unless they are `targeted` at the examples' styles, there is no `style` and no `overall`.
    """

    def rewrites(system: SystemOutputs) -> list[Rewrite]:
        pairs = zip(*system, strict=True)
        return [Rewrite(example.source, output, example.to if targeted else None) for output, example in pairs]

    def values(column: str, system: SystemOutputs) -> list[float | None]:
        return [getattr(scored[rewrite], column) for rewrite in rewrites(system)]

    asked = [rewrite for system in systems for rewrite in rewrites(system)]
    scored = dict(zip(asked, scorer.score(asked), strict=True))
    signatures = scorer.signatures([rewrite.to for rewrite in asked])
    return [mean_metric(column, partial(values, column), signature, 1) for column, signature in signatures.items()]


Examples = Mapping[str, Sequence[str]] | str | Path
"""Texts by style, or a table or folder of them as `restyle train` reads."""

_SOME_FOREIGN = 0.05
_LONGEST = 1000
"""Two texts of this many characters about fill what a judge reads at once."""
_MIN_ACCURACY = 75
_BACKWARDS = 25
"""Points of `style` by which the sources must lead the outputs for the files to look swapped."""


def make_scorer(examples: Examples | None, encoding: str) -> Scorer:
    texts: dict[str, list[str]] = {}
    if isinstance(examples, str | Path):
        for each in read_labelled(FilesData(source="files", path=str(examples), encoding=encoding)):
            texts.setdefault(each.style, []).append(each.text)
    elif examples:
        texts = {style_name(style): list(some) for style, some in examples.items()}
    return Scorer(texts)


def judge_systems(
    scorer: Scorer, systems: Mapping[str, SystemOutputs], copies: SystemOutputs, *, targeted: bool
) -> tuple[list[Metric], list[str]]:
    """Return the metrics for a user's systems and for `copies` of the sources, with warnings."""
    if (foreign := foreign_share(copies.outputs)) > FOREIGN:
        cause = "The sources are not in English, and the judges know no other language"
        return [], [f"{cause}, so style, meaning, fluency and overall are left blank."]
    metrics = quality_metrics(scorer, everything := [*systems.values(), copies], targeted=targeted)
    warnings = [
        f"The examples tell '{style}' from the other styles only {learnt.accuracy:.0f}% of the time, where chance is "
        "50%, so style and overall mean little. Give more examples, or clearer ones."
        for style, learnt in scorer.learnt.items()
        if learnt.accuracy < _MIN_ACCURACY
    ]
    if foreign > _SOME_FOREIGN and len(copies.outputs) * foreign >= 2:
        warnings.append(f"About {foreign:.0%} of the sources seem not to be in English. Their scores mean little.")
    rows = enumerate(zip(*(system.outputs for system in everything), strict=True), 1)
    if long := [row for row, texts in rows if max(map(len, texts)) > _LONGEST]:
        warnings.append(
            f"Lines over {_LONGEST:,} characters: {len(long)}, first line {long[0]}. The judges may not read to their "
            "ends. Give a sentence a line."
        )
    *styles, copied = (scores_of(measure(metrics, system))["style"] or 0 for system in everything)
    warnings += [
        f"{name}: the sources are more in the target style than the outputs are (style {copied:.0f} against "
        f"{style:.0f}). Check that the two files are not swapped, and that --to names the outputs' style."
        for name, style in zip(systems, styles, strict=True)
        if copied > max(50, style + _BACKWARDS)
    ]
    return metrics, warnings
