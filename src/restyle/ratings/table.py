"""A study's results, to read in a terminal."""

from typing import Any

from restyle.core.terminal import printable
from restyle.ratings.key import ASPECTS
from restyle.report.resampling import LEVEL


def table(result: dict[str, Any]) -> list[str]:
    """The lines for what `summarise` gave."""
    baseline, systems = result["baseline"], result["systems"]

    def cell(system: str, aspect: str) -> str:
        mean, p = systems[system][aspect]["mean"], systems[system][aspect]["p"]
        if p is None:
            return f"{mean:.2f}"
        mark = "†" if p < LEVEL and mean > systems[baseline][aspect]["mean"] else " "
        return f"{mean:.2f}{mark} {'p<0.001' if p < 0.001 else f'p={p:.3f}'}"

    rows = [
        ["system", *ASPECTS],
        *([printable(system), *(cell(system, aspect) for aspect in ASPECTS)] for system in systems),
        ["Fleiss' kappa", *("undefined" if value is None else f"{value:.2f}" for value in result["kappa"].values())],
    ]
    width = max(len(row[0]) for row in rows)
    lines = ["MADE-UP RATINGS: no person gave these scores."] if result["made_up"] else []
    lines += [f"{printable(result['corpus'])}: sentences {result['sentences']}, raters {result['raters']}", ""]
    lines += [f"{name:<{width}}  {''.join(f'{text:<16}' for text in cells)}".rstrip() for name, *cells in rows]
    if baseline is None:
        return [*lines, "", "No tests were made. Name a system to compare with: --baseline."]
    return [*lines, "", f"p: against {printable(baseline)}, by an {result['test']}. †: better, with p < {LEVEL}."]
