"""Correlating every column with one public set of people's ratings."""

from pathlib import Path

import pandas as pd

from restyle.corpora.rated import RATED_SETS
from restyle.metrics.agreement import agreement
from restyle.metrics.judges import Judges
from restyle.metrics.rated_columns import rated_statistics
from restyle.quality.scorer import Scorer
from restyle.report.agreement import every_column
from restyle.report.table import csv_text, write_text
from stage import Stage


def correlate(stage: Stage) -> None:
    """On the half that had no part in choosing the judges."""
    name = stage.values["rated"]
    ratings = RATED_SETS[name]
    rated = [each for each in ratings.read(stage.ratings) if each.held_out]
    judges = Judges(stage.folder / "judges", stage.device, stage.judge_cache)
    scorer = Scorer() if judges.uses_hub else None
    table = pd.DataFrame(agreement(rated, rated_statistics(rated, judges, suited=bool(ratings.corpora), scorer=scorer)))
    path = Path("reports", stage.params.value("profile"), "agreement", f"{name}.csv")
    write_text(path, csv_text(table.round(4)))
    write_text(path.with_suffix(".md"), every_column(name, table))
