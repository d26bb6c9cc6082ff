"""Correlating every column with one public set of people's ratings."""

from pathlib import Path

import pandas as pd

from restyle.data.corpora.rated import RATED_SETS, Rated
from restyle.metrics.agreement import agreement
from restyle.metrics.judges import Judges
from restyle.metrics.metric import Statistics, SystemOutputs, measure
from restyle.metrics.overlap import overlap_metrics
from restyle.metrics.quality.columns import quality_metrics
from restyle.metrics.quality.scorer import Scorer
from restyle.metrics.quality.weighing import stored_weighing
from restyle.report.agreement import every_column
from restyle.report.results import csv_text, write_text
from stage import Stage


def correlate(stage: Stage) -> None:
    """Use the weighing that was chosen without this set, and the half of it that had no part in any choice."""
    name = stage.values["rated"]
    rated = [each for each in RATED_SETS[name].read(stage.ratings) if each.held_out]
    judges = Judges(stage.folder / "judges", stage.device)
    statistics = _classic_statistics(rated, judges, suited=bool(RATED_SETS[name].corpora))
    if judges.uses_hub:  # These four columns read the text as it was rated.
        typed = SystemOutputs([each.output for each in rated], [each.example for each in rated])
        statistics |= measure(quality_metrics(Scorer(weighing=stored_weighing(name)), [typed]), typed)
    table = pd.DataFrame(agreement(rated, statistics))
    path = Path("reports", stage.params.value("profile"), "agreement", f"{name}.csv")
    write_text(path, csv_text(table.round(4)))
    write_text(path.with_suffix(".md"), every_column(name, table))


def _classic_statistics(rated: list[Rated], judges: Judges, *, suited: bool) -> Statistics:
    """Measure the papers' metrics. Judges not `suited`, having learnt other styles, lend only pretrained ones."""
    normalize = judges.tokenizer.normalize
    tokens = SystemOutputs(
        [normalize(each.output) for each in rated], [each.example.tokenized(normalize) for each in rated]
    )
    judged = [metric for metric in judges.metrics() if suited or metric.column in ("similarity", "fluent")]
    return measure([*overlap_metrics(tokens.examples), *judged], tokens)
