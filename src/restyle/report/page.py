"""One HTML page for a profile's corpora, which needs no other file."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from restyle.report import formats, glossary
from restyle.report.agreement import correlations, page_tables
from restyle.report.comparisons import read_comparisons
from restyle.report.figures import figures
from restyle.report.findings import Findings
from restyle.report.layout import Number
from restyle.report.page_data import page_data
from restyle.report.provenance import Recipe
from restyle.report.rendering import COMPARISONS, table_files, tables
from restyle.report.resampling import LEVEL
from restyle.report.score_tables import overall_column
from restyle.report.summary import TOPICS, summary
from restyle.report.table import FIGURES, write_text


def write_page(
    folders: Sequence[Path],
    path: Path,
    recipe: Recipe | None = None,
    agreement: Mapping[str, pd.DataFrame] | None = None,
    *,
    borrowed: bool = False,
) -> None:
    """`folders` are as `write_corpus` left them. `agreement` is by rated set, and `borrowed` from another run."""
    environment = Environment(
        loader=PackageLoader("restyle.report", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.tests["figure"] = lambda cell: isinstance(cell, Number)
    environment.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    environment.globals.update(formats=formats, glossary=glossary, table_files=table_files, level=LEVEL)
    corpora = [_corpus(folder, agreement or {}, borrowed) for folder in folders]
    write_text(path, environment.get_template("page.html").render(corpora=corpora, recipe=recipe))


def _corpus(folder: Path, agreement: Mapping[str, pd.DataFrame], borrowed: bool) -> dict[str, Any]:
    findings, comparisons = Findings.load(folder / "data"), read_comparisons(folder / COMPARISONS)
    charts: dict[str, list[tuple[str, str, str]]] = {}
    for chart in figures(findings):
        svg = (folder / "figures" / f"{chart.name}.svg").read_text(encoding="utf-8")
        charts.setdefault(chart.name.partition("-")[0], []).append((chart.name, chart.caption, svg))
    paragraphs = summary(findings, comparisons, correlations(agreement, overall_column(findings)))
    return {
        "about": findings.about,
        "ratings": findings.ratings,
        "summary": dict(zip(TOPICS, paragraphs, strict=True)),
        "columns": findings.filled(*FIGURES),
        "tables": tables(findings) | page_tables(agreement, borrowed=borrowed),
        "charts": charts,
        "data": page_data(findings, comparisons, folder),
    }
