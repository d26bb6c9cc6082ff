"""A corpus's systems in order of `overall`. It needs their outputs, and nothing trained."""

from collections.abc import Mapping

import pandas as pd

from restyle.data.corpus import Example
from restyle.metrics.metric import LEADING, ScoredRun, Scores, SystemOutputs, measure, signatures_of
from restyle.metrics.overlap import overlap_scores
from restyle.metrics.quality.columns import quality_metrics
from restyle.metrics.quality.scorer import Scorer
from restyle.metrics.significance import Bootstrap
from restyle.report.glossary import LARGE_MODELS
from restyle.report.sentences import statistics_by_system
from restyle.text.escaping import for_markdown, for_spreadsheet, markdown_table

_HUMAN = "human"


def standings(
    scorer: Scorer, groups: Mapping[str, Mapping[str, SystemOutputs]], examples: list[Example]
) -> pd.DataFrame:
    """Rank `groups`, which has the systems by origin. `p` is that of the difference from `human` in `overall`."""
    systems = {name: system for some in groups.values() for name, system in some.items()}
    metrics = quality_metrics(scorer, systems.values())
    runs = [ScoredRun(name, system.outputs, measure(metrics, system)) for name, system in systems.items()]
    bootstrap = Bootstrap(statistics_by_system(runs, examples), [each.direction for each in examples])
    rows = []
    for origin, name in ((origin, name) for origin, some in groups.items() for name in some):
        low, high = bootstrap.interval(name, "overall")
        p = bootstrap.difference([(name, _HUMAN)], "overall").p if _HUMAN in systems and name != _HUMAN else None
        figures: Scores = {column: bootstrap.score(name, column) for column in LEADING}
        figures |= {"bleu": overlap_scores(*systems[name])["bleu"], "low": low, "high": high, "p": p}
        label = {"system": for_spreadsheet(name), "origin": origin}
        rows.append({**label, **figures, "signature": signatures_of(metrics)["meaning"]})
    return pd.DataFrame(rows).sort_values("overall", ascending=False, kind="stable").round(4)


def main_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return our systems, the best released one, the large models, a person and a copy."""
    best_released = table[table.origin == "released"].nlargest(1, "overall").system
    return table[(table.origin == "trained") | table.system.isin([*best_released, *LARGE_MODELS, _HUMAN, "copy"])]


def as_markdown(table: pd.DataFrame, *, tests: bool = True) -> str:
    def cells(row: pd.Series) -> list[str]:
        figures = ["" if pd.isna(row[column]) else f"{row[column]:.1f}" for column in (*LEADING, "bleu")]
        p = "" if pd.isna(row.p) else "< 0.001" if row.p < 0.001 else f"{row.p:.3f}"
        return [for_markdown(row.system), row.origin, *figures, *[f"[{row.low:.1f}, {row.high:.1f}]", p] * tests]

    header = ["system", "origin", *LEADING, "bleu", *["95% interval of overall", "p against human"] * tests]
    return markdown_table(header, [cells(row) for _, row in table.iterrows()], 2) + "\n"
