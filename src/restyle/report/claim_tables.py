"""The tables that the verdicts on the papers' claims rest on. None is a table with nothing to show."""

import numpy as np
import pandas as pd

from restyle.report.claims import FAN, MA_LI
from restyle.report.findings import Findings
from restyle.report.layout import Cell, Number, Row, Table, arrow
from restyle.report.resampling import BETTER, CLAIM, LEVEL, OVER_SEEDS

_MA_LI_COLUMNS = ("overall", "acc", "bleu", "ppl_gru", "omitted", "repeated")
_ACCURACIES, _CHANGED = (70, 80, 90), (20, 40)


def ma_li_claims(findings: Findings) -> Table | None:
    tests = findings.tests[findings.tests["against"] == CLAIM].set_index(["system", "rival", "column"])
    seeded = OVER_SEEDS["p"] in tests
    columns = findings.filled(*_MA_LI_COLUMNS)

    def cell(name: str, setting: str, column: str) -> Number:
        test = tests.loc[name, setting, column]
        low, high, p = test[list(OVER_SEEDS.values() if seeded else OVER_SEEDS)]
        mark = "" if p >= LEVEL else "†" if BETTER[column] * test["difference"] > 0 else "▽"
        return Number(test["difference"], 1, None, low, high, p, mark, signed=True)

    rows = [
        Row(name, "", [setting, *(cell(name, setting, column) for column in columns)])
        for name, setting, _ in MA_LI
        if (name, setting, "acc") in tests.index
    ]
    remarks = [
        "A switch's row is the mean difference over the four pairs of variants that differ in it.",
        f"†: better, and ▽: worse, with p < {LEVEL} in a two-sided paired test over "
        f"{f'{len(findings.about.seeds)} seeds and ' * seeded}the test sentences, uncorrected for the number of tests.",
    ]
    header = ["comparison", "decoding", *(arrow(column, column) for column in columns)]
    title = f"Ma and Li's claims on {findings.about.corpus}"
    return Table(title, header, rows, findings, remarks) if rows else None


def along(rows: pd.DataFrame, x: str, y: str, levels: tuple[int, ...]) -> pd.DataFrame:
    """By system and seed, `y` where its curve first reaches each level of `x`. It is blank where none does."""

    def read(curve: pd.DataFrame, level: int) -> float:
        reached = np.flatnonzero(curve[x] >= level)
        if not len(reached) or (not reached[0] and curve[x].iloc[0] > level):
            return np.nan
        around = curve.iloc[max(0, reached[0] - 1) : reached[0] + 1]
        return float(np.interp(level, around[x].astype(float), around[y].astype(float)))

    curves = rows.groupby(["system", "seed"], sort=False)
    found = pd.DataFrame({key: {(y, level): read(curve, level) for level in levels} for key, curve in curves})
    return found.T


def fan_claims(findings: Findings) -> Table | None:
    systems = findings.trained("latent")
    sweeps = findings.sweeps[findings.sweeps["system"].isin(systems)]
    if sweeps.empty or findings.robustness.empty:
        return None
    figures = along(sweeps, "acc_fasttext", "self_bleu", _ACCURACIES).join(
        along(findings.robustness, "text_change", "suc", _CHANGED)
    )

    def cells(seeds: pd.DataFrame, *, signed: bool = False) -> list[Cell]:
        return [
            None if each.isna().any() else Number(each.mean(), 1, each.std() if len(each) > 1 else None, signed=signed)
            for _, each in seeds.items()
        ]

    rows = [Row(system, "", cells(figures.loc[system]), system) for system in systems]
    for name, setting, pairs in FAN:
        if {system for pair in pairs for system in pair} <= set(systems):
            gains = sum(figures.loc[ours] - figures.loc[theirs] for ours, theirs in pairs) / len(pairs)
            rows.append(Row(f"gain from {name}, {setting}", "", cells(gains, signed=True)))
    remarks = [
        "Each figure is read off a model's curve on test, and is blank where some seed's curve does not pass there.",
        "Accuracy is by fastText. A gain is the mean over the two pairs of variants that differ in that switch.",
    ]
    header = [
        "system",
        *(f"self-BLEU at accuracy {level} ↑" for level in _ACCURACIES),
        *(f"Suc with {level}% of texts changed ↑" for level in _CHANGED),
    ]
    return Table(f"Fan et al.'s claims on {findings.about.corpus}", header, rows, findings, remarks)
