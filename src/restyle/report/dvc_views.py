"""What `dvc metrics`, `dvc exp show` and `dvc plots` show of a corpus."""

from pathlib import Path

import pandas as pd

from restyle.core.storage import whole_folder, write_json
from restyle.report.findings import Findings
from restyle.report.results import csv_text, rounded, write_text
from restyle.report.score_tables import content_column

METRICS = ("overall", "acc", "bleu", "self_bleu")
"""A variant has `self_bleu` only where the corpus has no references for `bleu`."""


def write_metrics(findings: Findings, folder: Path) -> None:
    """Write a file for each variant, which DVC shows as a row. It has no suffix, as DVC's headings repeat it."""
    scores = rounded(findings.measured())[findings.filled("overall", "acc", content_column(findings))]
    with whole_folder(folder) as draft:
        for variant in findings.about.variants:
            write_json(draft / variant, scores.loc[variant].dropna().to_dict())


def write_plots(findings: Findings, folder: Path) -> None:
    """Write each plot's points for all the models together, so that DVC lays them over each other."""
    curves, sweeps = findings.curves, findings.sweeps
    curves = curves.assign(
        system=curves["system"].where(curves["part"] != "autoencoder", "autoencoder-" + curves["system"])
    )
    curves, sweeps = (rows.assign(model=rows["system"] + "-s" + rows["seed"].astype(str)) for rows in (curves, sweeps))
    points = findings.measured().drop(index=set(sweeps["system"])).rename_axis("model").reset_index()
    plots = {
        "loss": curves.reindex(columns=["model", "step", "loss"]),
        "dev-score": curves.reindex(columns=["model", "step", "dev_score"]),
        "trade-off": pd.concat([points, sweeps]).reindex(columns=["model", "acc", "self_bleu"]),
    }
    for name, rows in plots.items():
        write_text(folder / f"{name}.csv", csv_text(rows.round(4)))
