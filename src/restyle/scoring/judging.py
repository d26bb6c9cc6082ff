"""The four columns of quality for a user's systems, and the reasons to doubt them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from restyle.corpora.labelled import read_labelled
from restyle.corpora.settings import FilesData
from restyle.metrics.quality_columns import quality_statistics
from restyle.metrics.statistics import Statistics
from restyle.quality.evidence import Rewrite
from restyle.quality.scorer import Quality, Scorer
from restyle.text.language import FOREIGN, foreign_share
from restyle.text.styles import style_name

Examples = Mapping[str, Sequence[str]] | str | Path
"""Texts by style, or a table or folder of them as `restyle train` reads."""

_SOME_FOREIGN = 0.05
_LONGEST = 1000
"""Characters. Two texts of this length about fill what a judge reads at once."""
_LEAST_ACCURACY = 75
_BACKWARDS = 25
"""Points of `style` by which the sources must lead the outputs for the files to look swapped."""


class Judged(NamedTuple):
    """Each list has an item for each system, or is empty where nothing could be judged."""

    qualities: list[list[Quality]]
    statistics: list[Statistics]
    signatures: dict[str, str]
    warnings: list[str]


def make_scorer(examples: Examples | None, encoding: str) -> Scorer:
    texts: dict[str, list[str]] = {}
    if isinstance(examples, str | Path):
        for each in read_labelled(FilesData(source="files", path=str(examples), encoding=encoding)):
            texts.setdefault(each.style, []).append(each.text)
    elif examples:
        texts = {style_name(style): list(some) for style, some in examples.items()}
    return Scorer(texts)


def judge(
    scorer: Scorer, systems: Mapping[str, Sequence[str]], sources: Sequence[str], targets: Sequence[str | None]
) -> Judged:
    """After the systems comes one more, which copies the sources."""
    if (foreign := foreign_share(sources)) > FOREIGN:
        cause = "The sources are not in English, and the judges know no other language"
        return Judged([], [], {}, [f"{cause}, so style, meaning, fluency and overall are left blank."])
    outputs = [*systems.values(), sources]
    scored = scorer.score([Rewrite(*row) for lines in outputs for row in zip(sources, lines, targets, strict=True)])
    qualities = [scored[start : start + len(sources)] for start in range(0, len(scored), len(sources))]

    warnings = [
        f"The examples tell '{style}' from the other styles only {learnt.accuracy:.0f}% of the time, where chance is "
        "50%, so style and overall mean little. Give more examples, or clearer ones."
        for style, learnt in scorer.learnt.items()
        if learnt.accuracy < _LEAST_ACCURACY
    ]
    if foreign > _SOME_FOREIGN and len(sources) * foreign >= 2:
        warnings.append(f"About {foreign:.0%} of the sources seem not to be in English. Their scores mean little.")
    if long := [row for row, texts in enumerate(zip(*outputs, strict=True), 1) if max(map(len, texts)) > _LONGEST]:
        warnings.append(
            f"Lines over {_LONGEST:,} characters: {len(long)}, first line {long[0]}. The judges may not read to their "
            "ends. Give a sentence a line."
        )
    *styles, copied = (fmean(each.style or 0 for each in some) for some in qualities)
    warnings += [
        f"{name}: the sources are more in the target style than the outputs are (style {copied:.0f} against "
        f"{style:.0f}). Check that the two files are not swapped, and that --to names the outputs' style."
        for name, style in zip(systems, styles, strict=True)
        if copied > max(50, style + _BACKWARDS)
    ]
    return Judged(qualities, list(map(quality_statistics, qualities)), scorer.signatures(targets), warnings)
