"""The stage that measures the four columns against blind grades of sentences from other sources than they learnt."""

from collections.abc import Sequence

import pandas as pd
from sklearn.metrics import roc_auc_score

from default.rows import read_rows
from default.samples import draw
from judge import DATA
from judge.graded import Graded, graded_rewrites
from restyle.metrics.metric import LEADING
from restyle.metrics.quality.scorer import Scorer
from restyle.metrics.quality.styles import STYLES
from restyle.metrics.quality.weighing import Quality
from restyle.report.published import PUBLISHED
from restyle.report.results import csv_text, write_text
from stage import Stage


def read_test() -> list[Graded]:
    sources = {sample.key: sample.source for sample in draw("judge")}
    return [each for row in read_rows(DATA / "test.jsonl") for each in graded_rewrites(row, sources[row["key"]])]


def tables(graded: Sequence[Graded], scores: Sequence[Quality]) -> dict[str, pd.DataFrame]:
    """Tabulate each system's scores, and how well `overall` tells the keepable rewrites in each style."""
    rows = pd.DataFrame(scores).assign(
        system=[each.system for each in graded],
        rewrite=[each.rewrite for each in graded],
        keepable=[100 * each.grades.keepable for each in graded],
    )
    systems = rows.groupby("system")[["keepable", *LEADING]].mean().sort_values("keepable", ascending=False).round(1)
    distinct, aucs = rows.drop_duplicates("rewrite"), []
    for name, own in {"all six systems": distinct, "`default` and `compact`": _trained(rows)}.items():
        by_style = {to: own[[rewrite.to == to for rewrite in own["rewrite"]]] for to in STYLES}
        found = {to: f"{roc_auc_score(some['keepable'], some['overall']):.2f}" for to, some in by_style.items()}
        aucs.append({"AUC among the rewrites of": name, **found})
    return {"systems": systems.reset_index().rename(columns={"keepable": "keepable, %"}), "styles": pd.DataFrame(aucs)}


def _trained(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the hardest rewrites to tell apart, which are those of the two trained models."""
    return rows[rows["system"].isin(["default", "compact"])].drop_duplicates("rewrite")


def score(_stage: Stage) -> None:
    graded = read_test()
    for name, table in tables(graded, Scorer().score([each.rewrite for each in graded])).items():
        write_text(PUBLISHED / f"bundled-judge-{name}.csv", csv_text(table))
