"""results.csv, and the same table to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from restyle.metrics.columns import COLUMNS, Scores
from restyle.report.quoted import quoted_rows
from restyle.store.atomic import whole_file, write_json, write_lines

HEADLINE = ("acc", "bleu", "self_bleu", "acc_outside", "similarity", "fluent", "joint")
_FIGURES = (*COLUMNS, "passes")
"""Only a model that was run here has `passes`: it cannot be told from outputs."""
_LEGEND = (
    "`trained` rows were trained here, on the text named above the table. `released` rows are other authors' outputs, "
    "from models that they trained on their own, usually larger, text, and are scored here. `quoted` rows are copied "
    "from a paper, with its judges, and were not measured here. Compare every row with the yardsticks: no column "
    "stands alone."
)


@dataclass(frozen=True)
class CorpusResults:
    name: str
    source: str
    training_text: str
    trained: dict[str, list[Scores]]
    """For each variant, the scores of each seed."""
    yardsticks: dict[str, Scores]
    released: dict[str, Scores]
    source_accuracy: dict[str, float]
    signatures: dict[str, str]


def results_table(corpora: Sequence[CorpusResults]) -> pd.DataFrame:
    """A row for each corpus and system. A variant's row is the mean over its seeds."""
    rows = [{"corpus": corpus.name, **row} for corpus in corpora for row in _rows(corpus)]
    table = pd.DataFrame(rows, columns=["corpus", "system", "origin", *_FIGURES, "seeds", "training_text"])
    table = table.astype({"seeds": "Int64", **dict.fromkeys(_FIGURES, float)})
    return table.round({column: 3 if column.endswith("wmd") else 2 for column in _FIGURES})


def _rows(corpus: CorpusResults) -> list[dict[str, Any]]:
    ours, theirs = {"training_text": corpus.training_text}, {"training_text": "its authors' own"}
    trained = {
        variant: {**pd.DataFrame(seeds, dtype=float).mean().to_dict(), "seeds": len(seeds)}
        for variant, seeds in corpus.trained.items()
    }
    groups = [("trained", trained, ours), ("yardstick", corpus.yardsticks, ours), ("released", corpus.released, theirs)]
    rows = [
        {"system": system, "origin": origin, **scores, **text}
        for origin, systems, text in groups
        for system, scores in systems.items()
    ]
    return rows + quoted_rows(corpus.source)


def markdown(table: pd.DataFrame, corpus: str, columns: Sequence[str] = _FIGURES) -> str:
    """One corpus's rows, with blanks left blank."""
    rows = table.loc[table["corpus"] == corpus, ["system", "origin", *columns]].astype(object)
    formats = ["", "", *(".3f" if column.endswith("wmd") else ".1f" for column in columns)]
    return str(rows.where(rows.notna(), None).to_markdown(index=False, floatfmt=formats, missingval=""))


def write_report(corpora: Sequence[CorpusResults], folder: Path) -> None:
    """Write results.csv, results.md, a short summary.md, and metrics.json for `dvc metrics`."""
    table = results_table(corpora)
    with whole_file(folder / "results.csv") as draft:
        table.to_csv(draft, index=False, lineterminator="\n")

    page, summary = ["# Results", "", _LEGEND], []
    for corpus in corpora:
        heading = ["", f"## {corpus.name}", "", f"Training text: {corpus.training_text}.", ""]
        accuracy = ", ".join(f"{judge} {value:.1f}%" for judge, value in corpus.source_accuracy.items())
        summary += [*heading, markdown(table, corpus.name, HEADLINE)]
        page += [*heading, markdown(table, corpus.name), "", f"Right on the untouched test sources: {accuracy}.", ""]
        page += ["Signatures:", "", *(f"- `{column}`: `{text}`" for column, text in corpus.signatures.items())]
    write_lines(folder / "results.md", page)
    write_lines(folder / "summary.md", summary[1:])

    metrics: dict[str, dict[str, dict[str, float]]] = {}
    for _, row in table[table["origin"] == "trained"].iterrows():
        metrics.setdefault(row["corpus"], {})[row["system"]] = row[list(HEADLINE)].dropna().to_dict()
    write_json(folder / "metrics.json", metrics)
