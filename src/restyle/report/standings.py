"""A corpus's systems in order of `overall`. It needs their outputs, and nothing trained."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from restyle.metrics.bootstrap import paired_p, resample
from restyle.metrics.columns import LEADING, overlap_scores
from restyle.metrics.quality_columns import measure_quality
from restyle.metrics.runs import Run
from restyle.metrics.yardsticks import Trial
from restyle.quality.scorer import Scorer
from restyle.report.escaping import for_markdown, for_spreadsheet
from restyle.report.glossary import LARGE_MODELS
from restyle.report.sentences import statistics_by_system
from restyle.report.table import grid
from restyle.store.corpus import Example

_HUMAN = "human"


def standings(scorer: Scorer, groups: Mapping[str, Mapping[str, Trial]], examples: list[Example]) -> pd.DataFrame:
    """`groups` has the systems by origin. `p` is that of the difference from `human` in `overall`."""
    systems = [(name, origin, trial) for origin, some in groups.items() for name, trial in some.items()]
    measured = measure_quality(scorer, [trial for _, _, trial in systems])
    runs = [Run(name, trial.outputs, rows) for (name, _, trial), (_, rows) in zip(systems, measured, strict=True)]
    samples = resample(statistics_by_system(runs, examples), [f"{each.style} {each.to}" for each in examples])
    signature = scorer.signatures([each.to for each in examples])["meaning"]
    rows = []
    for (name, origin, trial), (scores, _) in zip(systems, measured, strict=True):
        overall = samples[name]["overall"]
        low, high = np.nanpercentile(overall[1:], [2.5, 97.5])
        p = paired_p(overall - samples[_HUMAN]["overall"]) if _HUMAN in samples and name != _HUMAN else None
        figures = {column: scores[column] for column in LEADING} | {"bleu": overlap_scores(*trial)["bleu"]}
        label = {"system": for_spreadsheet(name), "origin": origin}
        rows.append({**label, **figures, "low": low, "high": high, "p": p, "signature": signature})
    return pd.DataFrame(rows).sort_values("overall", ascending=False, kind="stable").round(4)


def main_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Our systems, the best released one, the large models, a person and a copy."""
    best_released = table[table.origin == "released"].nlargest(1, "overall").system
    return table[(table.origin == "trained") | table.system.isin([*best_released, *LARGE_MODELS, _HUMAN, "copy"])]


def as_markdown(table: pd.DataFrame, *, tests: bool = True) -> str:
    def cells(row: pd.Series) -> list[str]:
        figures = ["" if pd.isna(row[column]) else f"{row[column]:.1f}" for column in (*LEADING, "bleu")]
        p = "" if pd.isna(row.p) else "< 0.001" if row.p < 0.001 else f"{row.p:.3f}"
        return [for_markdown(row.system), row.origin, *figures, *[f"[{row.low:.1f}, {row.high:.1f}]", p] * tests]

    header = ["system", "origin", *LEADING, "bleu", *["95% interval of overall", "p against human"] * tests]
    return grid([cells(row) for _, row in table.iterrows()], header, 2) + "\n"
