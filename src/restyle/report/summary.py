"""A corpus's results in a few sentences."""

from restyle.report.findings import Findings
from restyle.report.layout import Cells
from restyle.report.resampling import LEVEL
from restyle.report.score_tables import best, content_column, overall_column


def summary(findings: Findings) -> list[str]:
    about, cells, overall, content = findings.about, Cells(findings), overall_column(findings), content_column(findings)

    def scores(system: str) -> str:
        return f"acc {cells.score(system, 'acc')} and {content} {cells.score(system, content)}"

    lines = ["This corpus is synthetic. It shows that the pipeline works, and says nothing about real text."]
    lines *= about.source == "demo"
    tested = sum(size["test"] for size in about.sizes.values())
    lines.append(f"Training text: {about.training_text}. Test sentences: {tested:,}. Seeds: {len(about.seeds)}.")
    if (ours := best(findings, "trained")) and (score := cells.score(ours, overall)):
        lines.append(
            f"Of the systems trained here, {ours} has the highest {overall} score: {score}, "
            f"with a 95% interval of {score.interval()}. It has {scores(ours)}."
        )
        if (rival := cells.rival(overall)) and (gap := cells.difference(ours, overall, "released")):
            verdict = "is ahead of" if gap.mark else "is behind" if (gap.p or 0) < LEVEL else "cannot be told from"
            lines.append(
                f"On that score it {verdict} the best released system, {rival}, "
                f"which has {cells.score(rival, overall)} ({gap.p_text()})."
            )
    lines.append(
        f"No column stands alone: copying the source gets {scores('copy')}, "
        f"and appending words to it gets {scores('append')}."
    )
    if not findings.ratings:
        lines.append("No people have rated these outputs.")
    elif findings.ratings.made_up:
        lines.append("The ratings on this page are made up: no person gave them.")
    return lines
