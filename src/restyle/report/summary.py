"""A corpus's results in a few sentences."""

from collections.abc import Sequence

import pandas as pd

from restyle.report.comparisons import verdict_between
from restyle.report.findings import Findings
from restyle.report.glossary import TERMS, listed
from restyle.report.layout import Cells
from restyle.report.score_tables import best, content_column, overall_column, ranking

TOPICS = ("Result", "Data", "Main caveat", "Also")
_STANDINGS = {
    2: "is clearly ahead of",
    1: "is perhaps ahead of",
    0: "cannot be told from",
    -1: "is perhaps behind",
    -2: "is clearly behind",
    None: "was not tested against",
}
_ORIGINS = {"trained": "trained here", "released": "released by other authors"}


def summary(findings: Findings, comparisons: pd.DataFrame, agreement: Sequence[float] = ()) -> list[str]:
    """Write a paragraph for each of `TOPICS`. `agreement` is the ranking column's correlation with each rated set."""
    main, *others = _caveats(findings, agreement)
    return [_result(findings, comparisons), _data(findings), main, " ".join(others)]


def _result(findings: Findings, comparisons: pd.DataFrame) -> str:
    cells, column, ranked = Cells(findings), overall_column(findings), ranking(findings, "trained", "released")
    if not ranked or not (score := cells.score(winner := ranked[0], column)):
        return "No system was trained or released for this corpus, so there are only yardsticks."

    rivals = dict.fromkeys(ranked[1:2], "the next best")
    for origin, role in (("trained", "the best trained here"), ("released", "the best released")):
        if (rival := best(findings, origin)) and rival != winner:
            rivals[rival] = role
    for yardstick in ranking(findings, "yardstick"):
        if yardstick == "human" or findings.measured()[column][yardstick] > score.value:
            rivals[yardstick] = "a yardstick"
    groups: dict[int | None, list[str]] = {}
    for rival, role in rivals.items():
        verdict = verdict_between(comparisons, winner, rival, column)
        groups.setdefault(verdict, []).append(f"{rival} ({cells.score(rival, column)}, {role})")
    lines = [
        f"The best system is {winner}, {_ORIGINS[cells.origin(winner)]}. Its {column} score is {score}, "
        f"with a 95% interval of {score.interval()}.",
        *(f"It {_STANDINGS[verdict]} {listed(named)}." for verdict, named in groups.items()),
        f"The {column} score is {TERMS[column][0].lower()}{TERMS[column][1:]}",
    ]
    return " ".join(lines)


def _data(findings: Findings) -> str:
    about = findings.about
    tested = sum(size["test"] for size in about.sizes.values())
    styles = " or ".join(style for style, size in about.sizes.items() if size["test"])
    trained = sum(size["train"] for size in about.sizes.values())
    return (
        f"Each system rewrote {tested:,} {styles} test sentences of {about.corpus} in another style. "
        f"The training text has {trained:,} sentences: {about.training_text}."
    )


def _caveats(findings: Findings, agreement: Sequence[float]) -> list[str]:
    """List the caveats, the weightiest first."""
    about, cells, content = findings.about, Cells(findings), content_column(findings)

    def scores(system: str) -> str:
        return f"acc {cells.score(system, 'acc')} and {content} {cells.score(system, content)}"

    lines = ["This corpus is synthetic. It shows that the pipeline works, and says nothing about real text."]
    lines *= about.source == "demo"
    if not findings.ratings:
        people = "The scores are automatic, and no people have rated these outputs."
    elif findings.ratings.made_up:
        people = "The scores are automatic, and the ratings on this page are made up: no person gave them."
    else:
        people = f"The scores are automatic. People rated the outputs for only {findings.ratings.sentences} sentences."
    if agreement:
        span = " to ".join(dict.fromkeys(f"{value:.2f}" for value in (min(agreement), max(agreement))))
        people += (
            f" On other systems' sentences, {overall_column(findings)} correlates with people's ratings at {span}."
        )
    if overall_column(findings) == "overall":
        people += " The judge of overall learnt from a large language model's grades, and may share its taste."
    lines.append(people)
    if about.variants and len(about.seeds) == 1:
        lines.append("Each model was trained once, and another seed could change the order of close systems.")
    elif about.variants:
        lines.append(f"A trained system's score is the mean of {len(about.seeds)} seeds, ± their standard deviation.")
    lines.append(
        f"No column stands alone: copying the source gets {scores('copy')}, "
        f"and appending words to it gets {scores('append')}."
    )
    return lines
