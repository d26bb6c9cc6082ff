"""The tables of the default model's card."""

from pathlib import Path

import pandas as pd

from default.grades import HEADINGS, shares, with_grades
from default.rows import read_rows
from restyle.core.model_folder import read_description
from restyle.methods.adapter.model import KIND, Description
from restyle.report.published import PUBLISHED
from restyle.report.results import csv_text, write_text
from stage import Stage

_THRESHOLDS = (0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9)


def score(stage: Stage) -> None:
    """Count the grades of test: each style at the default threshold, and all together at each threshold."""
    description = read_description(Path(stage.values["model"]), KIND, Description)
    rows, default = with_grades(read_rows(Path(stage.values["outputs"])), "test"), description.decoding.min_confidence
    groups = {to: [row for row in rows if row["to"] == to] for to in description.corpus.styles} | {"all": rows}
    tables = {
        ("default", "style"): {name: shares(own, default) for name, own in groups.items()},
        ("thresholds", "least confidence"): {
            f"{least:g}": shares(rows, least) for least in sorted({*_THRESHOLDS, default})
        },
    }
    for (name, heading), table in tables.items():
        frame = pd.DataFrame([[key, *map(str, row)] for key, row in table.items()], columns=[heading, *HEADINGS])
        write_text(PUBLISHED / f"bundled-{name}.csv", csv_text(frame))
