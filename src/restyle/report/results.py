"""results.csv, and the same table to read, with what it says of how each variant was trained."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from restyle.core.params import Params, Schema
from restyle.core.storage import write_lines
from restyle.methods import method_named
from restyle.methods.method import is_supervised
from restyle.metrics.metric import CLASSIC_COLUMNS, LEADING, QUALITY
from restyle.pipeline.planning import plan
from restyle.text.escaping import for_spreadsheet, markdown_table


class VariantSummary(Schema):
    method: str
    steps: str
    """The steps of training. A latent variant has its auto-encoder's, then its classifier's."""
    iterations: str
    """The iterations of decoding, in Ma and Li's notation."""


def describe_variants(params: Params, corpus: str) -> dict[str, VariantSummary]:
    """Return the variants that the grid lists for a corpus."""
    return {name: _describe(params, corpus, name) for name in params.value(f"grid.corpora.{corpus}")}


def _describe(params: Params, corpus: str, name: str) -> VariantSummary:
    method = method_named(method_name := params.value(f"variants.{name}.method"))
    counts, iterations = method.describe(params.variant(method.settings, name, corpus))
    if not any(job.step.loop for job in plan(params, name, 0, corpus)):
        counts = []  # It takes a model that is trained already.
    return VariantSummary(
        method=method_name, steps=" + ".join(map("{:,}".format, counts)) or "none", iterations=iterations
    )


def training_text_of(system: str, corpus_text: str) -> str:
    """Name what one of our systems learnt from."""
    return "given pairs" if is_supervised(system) else corpus_text


def training_note(training_text: str, variants: Mapping[str, VariantSummary]) -> str:
    """Return the training text and steps, with the variants of equal steps together."""
    by_steps: dict[str, list[str]] = {}
    for name, variant in variants.items():
        by_steps.setdefault(variant.steps, []).append(name)
    steps = "; ".join(f"{count} for {', '.join(names)}" for count, names in by_steps.items())
    pairs = " A supervised row learnt from given pairs." * any(map(is_supervised, variants))
    return f"Training text: {training_text}.{pairs}" + (f" Steps: {steps}." if steps else "")


HEADLINE = (*LEADING, "acc", "bleu", "self_bleu", "acc_outside", "similarity", "fluent", "joint")
FIGURES = (*LEADING, *CLASSIC_COLUMNS, "passes")
"""Only a model that was run here has `passes`: it cannot be told from outputs."""
SPREADS = {column: f"{column}_sd" for column in FIGURES}
"""The sample standard deviation over seeds. Blank for one seed."""
SPREAD_NOTE = "A figure with ± is the mean over seeds, and their standard deviation."


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    return table.round({column: 3 if "wmd" in column else 2 for column in [*FIGURES, *SPREADS.values()]})


def decimals(column: str) -> int:
    """Return how many decimals a table for reading shows."""
    return 3 if column.endswith("wmd") else 1


def with_spread(mean: float, spread: float | None, places: int) -> str:
    if pd.isna(mean):
        return ""
    return f"{mean:.{places}f}" + ("" if pd.isna(spread) else f" ± {spread:.{places}f}")


def figure_of(row: Mapping[str, Any], column: str) -> str:
    """Write one score of a row, with its spread over seeds if it has one."""
    return with_spread(row[column], row.get(SPREADS[column]), decimals(column))


def markdown(table: pd.DataFrame, corpus: str, columns: Sequence[str] = FIGURES) -> str:
    """Write one corpus's rows, with blanks left blank. Columns of quality are left out where they were not judged."""
    own = table[table["corpus"] == corpus]
    columns = [column for column in columns if column not in QUALITY or (column in own and own[column].notna().any())]
    rows = [[row["system"], row["origin"], *(figure_of(row, c) for c in columns)] for row in own.to_dict("records")]
    return markdown_table(["system", "origin", *columns], rows, 2)


def csv_text(table: pd.DataFrame) -> str:
    """Write the table as CSV that is safe in a spreadsheet, since it can hold the name of a user's file."""
    texts = {"training_text": table["training_text"].map(for_spreadsheet)} if "training_text" in table else {}
    return str(table.assign(**texts).to_csv(index=False, lineterminator="\n"))


def write_text(path: Path, text: str) -> None:
    write_lines(path, [text.removesuffix("\n")])
