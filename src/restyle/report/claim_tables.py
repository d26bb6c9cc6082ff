"""The tables that the verdicts on the papers' claims rest on. None is a table with nothing to show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from restyle.metrics.significance import LEVEL
from restyle.report.comparisons import CLAIM, FAN, MA_LI, Comparisons, mark, over_seeds, resampled
from restyle.report.findings import Findings
from restyle.report.layout import Cell, Number, Table, TableRow, arrow

_MA_LI_COLUMNS = ("overall", "acc", "bleu", "ppl_gru", "omitted", "repeated")
_FAN_COLUMNS = ("overall", "acc_fasttext", "self_bleu", "human_bleu", "ppl_ngram")
_ACCURACIES, CHANGED = (70, 80, 90), (20, 40)


def ma_li_claims(findings: Findings) -> Table | None:
    remark = "A switch's row is the mean difference over the four pairs of variants that differ in it."
    return _tested(findings, "Ma and Li's claims", MA_LI, _MA_LI_COLUMNS, remark)


def fan_tests(findings: Findings) -> Table | None:
    remark = (
        "Each model edits as far as was chosen on dev, so their accuracies differ. The row of C, or of S, is the mean "
        "difference over the two pairs of variants that differ in it."
    )
    return _tested(findings, "The gains from Fan et al.'s switches", FAN, _FAN_COLUMNS, remark)


def claim_tests(findings: Findings) -> pd.DataFrame:
    """Return the claims' tests by comparison and column. They take in the seeds, if there are several."""
    return over_seeds(findings.tests[findings.tests["against"] == CLAIM]).set_index(["system", "column"])


def _tested(findings: Findings, title: str, claims: Comparisons, wanted: Sequence[str], remark: str) -> Table | None:
    """Tabulate each claim's paired test."""
    tests, columns = claim_tests(findings), findings.filled(*wanted)

    def cell(name: str, column: str) -> Number:
        difference, low, high, p = tests.loc[name, column][["difference", "low", "high", "p"]]
        return Number(difference, 1, None, low, high, p, mark(column, difference, p), signed=True)

    tested = (name for name in claims if (name, "acc") in tests.index)
    rows = [TableRow(name, "", [cell(name, column) for column in columns]) for name in tested]
    marks = (
        f"†: better, and ▽: worse, with p < {LEVEL} in a two-sided paired test over "
        f"{resampled(findings.scores, claims)}, uncorrected for the number of tests."
    )
    header = ["comparison", *(arrow(column, column) for column in columns)]
    return Table(f"{title} on {findings.about.corpus}", header, rows, findings, [remark, marks]) if rows else None


def along(rows: pd.DataFrame, x: str, y: str, levels: tuple[int, ...]) -> pd.DataFrame:
    """Find `y` where each system's and seed's curve first reaches each level of `x`. It is blank where none does."""

    def read(curve: pd.DataFrame, level: int) -> float:
        reached = np.flatnonzero(curve[x] >= level)
        if not len(reached) or (not reached[0] and curve[x].iloc[0] > level):
            return np.nan
        around = curve.iloc[max(0, reached[0] - 1) : reached[0] + 1]
        return float(np.interp(level, around[x].astype(float), around[y].astype(float)))

    curves = rows.groupby(["system", "seed"], sort=False)
    found = pd.DataFrame({key: {(y, level): read(curve, level) for level in levels} for key, curve in curves})
    return found.T


def curve_figures(findings: Findings) -> pd.DataFrame:
    """Read self-BLEU and Suc off the curves of each latent variant and seed. A run without them gives no rows."""
    sweeps = findings.sweeps[findings.sweeps["system"].isin(findings.trained("latent"))]
    if sweeps.empty or findings.robustness.empty:
        return pd.DataFrame()
    attacks = along(findings.robustness, "text_change", "suc", CHANGED)
    return along(sweeps, "acc_fasttext", "self_bleu", _ACCURACIES).join(attacks)


def curve_gains(figures: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return each seed's gain in `curve_figures`, by comparison."""
    return {
        name: sum(figures.loc[ours] - figures.loc[theirs] for ours, theirs in pairs) / len(pairs)
        for name, pairs in FAN.items()
        if all(system in figures.index for pair in pairs for system in pair)
    }


def fan_claims(findings: Findings) -> Table | None:
    if (figures := curve_figures(findings)).empty:
        return None

    def cells(seeds: pd.DataFrame, *, signed: bool = False) -> list[Cell]:
        return [
            None if each.isna().any() else Number(each.mean(), 1, each.std() if len(each) > 1 else None, signed=signed)
            for _, each in seeds.items()
        ]

    rows = [TableRow(system, "", cells(figures.loc[system]), system) for system in findings.trained("latent")]
    for name, gains in curve_gains(figures).items():
        rows.append(TableRow(f"gain from {name}", "", cells(gains, signed=True)))
    remarks = [
        "Each figure is read off a model's curve on test, and is blank where some seed's curve does not pass there.",
        "Accuracy is by fastText. The gain from C, or from S, is the mean over the two pairs that differ in it.",
    ]
    header = [
        "system",
        *(f"self-BLEU at accuracy {level} ↑" for level in _ACCURACIES),
        *(f"Suc with {level}% of texts changed ↑" for level in CHANGED),
    ]
    return Table(f"Fan et al.'s claims on {findings.about.corpus}", header, rows, findings, remarks)
