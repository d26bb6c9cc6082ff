"""A corpus's systems in order of `overall`."""

from collections.abc import Mapping

import pandas as pd

from restyle.methods.method import is_supervised
from restyle.metrics.metric import LEADING
from restyle.metrics.significance import Bootstrap
from restyle.report.comparisons import HUMAN
from restyle.report.findings import Findings
from restyle.report.glossary import LARGE_MODELS
from restyle.report.score_tables import PAPERS_OUTPUTS, main_variants
from restyle.text.escaping import for_markdown, markdown_table

_FIGURES = (*LEADING, "bleu")


def of_findings(findings: Findings) -> pd.DataFrame:
    """Rank the main variants and all the other systems. `p` is that of the difference from `human` in `overall`."""
    scores, tests = findings.measured(), findings.tests
    scores = scores[(scores["origin"] != "trained") | scores.index.isin(main_variants(findings))]
    table = scores[["origin", *_FIGURES]].join(findings.intervals.query("column == 'overall'").set_index("system"))
    p = tests[tests["against"] == HUMAN].set_index("system")["p"]
    return table.assign(p=p).reset_index().sort_values("overall", ascending=False, kind="stable")


def of_statistics(bootstrap: Bootstrap, origins: Mapping[str, str], yours: str) -> pd.DataFrame:
    """Rank the systems that `origins` names. `p_yours` is that of the difference from the system `yours`."""

    def p(system: str, rival: str) -> float | None:
        is_pair = rival in origins and rival != system
        return bootstrap.difference([(system, rival)], "overall", over_seeds=True).p if is_pair else None

    rows = []
    for name, origin in origins.items():
        figures = {c: bootstrap.score(name, c) if c in bootstrap.columns[name] else None for c in _FIGURES}
        low, high = bootstrap.interval(name, "overall")
        tests = {"p": p(name, HUMAN), "p_yours": p(name, yours)}
        rows.append({"system": name, "origin": origin, **figures, "low": low, "high": high, **tests})
    return pd.DataFrame(rows).sort_values("overall", ascending=False, kind="stable").round(4)


def main_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return our unsupervised systems, the papers' outputs, large models, the best other one, a person, a copy."""
    released = table[(table.origin == "released") & ~table.system.isin(LARGE_MODELS)]
    best_released = released.nlargest(1, "overall").system
    others = [*PAPERS_OUTPUTS, *best_released, *LARGE_MODELS, HUMAN, "copy"]
    ours = (table.origin == "trained") & ~table.system.map(is_supervised)
    return table[ours | table.system.isin(others)]


def as_markdown(table: pd.DataFrame, *, tests: bool = True, yours: str = "") -> str:
    """Write the table. A column of p that has no figure is left out."""
    rivals = {
        key: rival for key, rival in {"p": HUMAN, "p_yours": yours}.items() if key in table and table[key].notna().any()
    }

    def cells(row: pd.Series) -> list[str]:
        figures = ["" if pd.isna(row[column]) else f"{row[column]:.1f}" for column in _FIGURES]
        ps = ["" if pd.isna(p) else "< 0.001" if p < 0.001 else f"{p:.3f}" for p in row[list(rivals)]]
        return [for_markdown(row.system), row.origin, *figures, *[f"[{row.low:.1f}, {row.high:.1f}]", *ps] * tests]

    more = ["95% interval of overall", *(f"p against {for_markdown(rival)}" for rival in rivals.values())]
    return (
        markdown_table(["system", "origin", *_FIGURES, *more * tests], [cells(row) for _, row in table.iterrows()], 2)
        + "\n"
    )
