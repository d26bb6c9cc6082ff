"""results.csv, and the same table to read, with what it says of how each variant was trained."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from restyle.core.params import Params, Schema
from restyle.core.storage import read_json, write_json, write_lines
from restyle.methods import method_named
from restyle.metrics.metric import CLASSIC_COLUMNS, LEADING, QUALITY, Scores
from restyle.report.quoted import quoted_rows
from restyle.text.escaping import for_markdown, for_spreadsheet, markdown_table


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
    return VariantSummary(
        method=method_name, steps=" + ".join(map("{:,}".format, counts)) or "none", iterations=iterations
    )


def training_note(training_text: str, variants: Mapping[str, VariantSummary]) -> str:
    """Return the training text and steps, with the variants of equal steps together."""
    by_steps: dict[str, list[str]] = {}
    for name, variant in variants.items():
        by_steps.setdefault(variant.steps, []).append(name)
    steps = "; ".join(f"{count} for {', '.join(names)}" for count, names in by_steps.items())
    return f"Training text: {training_text}." + (f" Steps: {steps}." if steps else "")


HEADLINE = (*LEADING, "acc", "bleu", "self_bleu", "acc_outside", "similarity", "fluent", "joint")
_FIRST = (*CLASSIC_COLUMNS, "passes")
FIGURES = (*LEADING, *_FIRST)
"""Only a model that was run here has `passes`: it cannot be told from outputs."""
SPREADS = {column: f"{column}_sd" for column in FIGURES}
"""The sample standard deviation over seeds. Blank for one seed."""
SPREAD_NOTE = "A figure with ± is the mean over seeds, and their standard deviation."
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
    variants: dict[str, VariantSummary] = field(default_factory=dict)


def read_results(params: Params, corpus: str, scores: Callable[[str], Path]) -> CorpusResults:
    """Read a corpus's results. `scores` gives the file of "trained" or "baselines". A grid may train nothing."""
    variants = describe_variants(params, corpus)
    return CorpusResults(
        name=corpus,
        source=params.value(f"corpora.{corpus}.data.source"),
        trained=read_json(scores("trained")) if variants else {},
        variants=variants,
        **read_json(scores("baselines")),
    )


def exact_table(corpora: Sequence[CorpusResults]) -> pd.DataFrame:
    """Build the unrounded table from which all others start, so that no figure is rounded twice."""
    rows = [{"corpus": corpus.name, **row} for corpus in corpora for row in _rows(corpus)]
    # The columns of quality come last, so that every earlier one keeps its place in results.csv.
    columns = ["corpus", "system", "origin", *_FIRST, "seeds", "training_text", *map(SPREADS.get, _FIRST)]
    columns += [*QUALITY, *map(SPREADS.get, QUALITY)]
    types = {"seeds": "Int64", **dict.fromkeys([*FIGURES, *SPREADS.values()], float)}
    return pd.DataFrame(rows, columns=columns).astype(types)


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    return table.round({column: 3 if "wmd" in column else 2 for column in [*FIGURES, *SPREADS.values()]})


def decimals(column: str) -> int:
    """Return how many decimals a table for reading shows."""
    return 3 if column.endswith("wmd") else 1


def with_spread(mean: float, spread: float | None, places: int) -> str:
    if pd.isna(mean):
        return ""
    return f"{mean:.{places}f}" + ("" if pd.isna(spread) else f" ± {spread:.{places}f}")


def _over_seeds(seeds: list[Scores]) -> dict[str, Any]:
    scores = pd.DataFrame(seeds, dtype=float)
    return {**scores.mean().to_dict(), **scores.std().rename(SPREADS).to_dict(), "seeds": len(seeds)}


def _rows(corpus: CorpusResults) -> list[dict[str, Any]]:
    ours, theirs = {"training_text": corpus.training_text}, {"training_text": "its authors' own"}
    trained = {variant: _over_seeds(seeds) for variant, seeds in corpus.trained.items()}
    groups = [("trained", trained, ours), ("yardstick", corpus.yardsticks, ours), ("released", corpus.released, theirs)]
    rows = [
        {"system": system, "origin": origin, **scores, **text}
        for origin, systems, text in groups
        for system, scores in systems.items()
    ]
    return rows + quoted_rows(corpus.source)


def markdown(table: pd.DataFrame, corpus: str, columns: Sequence[str] = FIGURES) -> str:
    """Write one corpus's rows, with blanks left blank. Columns of quality are left out where they were not judged."""
    own = table[table["corpus"] == corpus]
    columns = [column for column in columns if column not in QUALITY or (column in own and own[column].notna().any())]
    rows = [
        [row["system"], row["origin"], *(with_spread(row[c], row.get(f"{c}_sd"), decimals(c)) for c in columns)]
        for row in own.to_dict("records")
    ]
    return markdown_table(["system", "origin", *columns], rows, 2)


def csv_text(table: pd.DataFrame) -> str:
    """Write the table as CSV that is safe in a spreadsheet, since it can hold the name of a user's file."""
    texts = {"training_text": table["training_text"].map(for_spreadsheet)} if "training_text" in table else {}
    return str(table.assign(**texts).to_csv(index=False, lineterminator="\n"))


def write_text(path: Path, text: str) -> None:
    write_lines(path, [text.removesuffix("\n")])


def write_report(corpora: Sequence[CorpusResults], folder: Path) -> None:
    """Write results.csv, results.md, a short summary.md, and metrics.json for `dvc metrics`."""
    table = exact_table(corpora)
    write_text(folder / "results.csv", csv_text(rounded(table)))

    page, summary = ["# Results", "", _LEGEND], []
    for corpus in corpora:
        note = for_markdown(training_note(corpus.training_text, corpus.variants))
        if any(len(seeds) > 1 for seeds in corpus.trained.values()):
            note += f" {SPREAD_NOTE}"
        heading = ["", f"## {corpus.name}", "", note, ""]
        accuracy = ", ".join(f"{judge} {value:.1f}%" for judge, value in corpus.source_accuracy.items())
        summary += [*heading, markdown(table, corpus.name, HEADLINE)]
        page += [*heading, markdown(table, corpus.name), "", f"Right on the untouched test sources: {accuracy}.", ""]
        page += ["Signatures:", "", *(f"- `{column}`: `{text}`" for column, text in corpus.signatures.items())]
    write_lines(folder / "results.md", page)
    write_lines(folder / "summary.md", summary[1:])

    # Flat numbers under fixed names, which is all that `dvc metrics diff` subtracts. A blank has no key.
    names = [*HEADLINE, *(SPREADS[column] for column in HEADLINE)]
    metrics: dict[str, dict[str, dict[str, float]]] = {}
    for _, row in rounded(table[table["origin"] == "trained"]).iterrows():
        metrics.setdefault(row["corpus"], {})[row["system"]] = row[names].dropna().to_dict()
    write_json(folder / "metrics.json", metrics)
