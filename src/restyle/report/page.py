"""One HTML page for a profile's corpora, which needs no other file, and the data that its scripts need."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from restyle.core.storage import read_json
from restyle.metrics.metric import BETTER
from restyle.metrics.significance import CLEAR_LEVEL, LEVEL, format_p
from restyle.report import glossary, layout
from restyle.report.agreement import correlations, page_tables
from restyle.report.comparisons import VERDICTS, read_comparisons, verdict
from restyle.report.figures import figures
from restyle.report.findings import Findings, read_sentences
from restyle.report.glossary import explain_system, explain_term, judges_note
from restyle.report.layout import Cells, Number, arrow
from restyle.report.provenance import RunRecord
from restyle.report.rendering import COMPARISONS, SENTENCE_SCORES, SENTENCES, table_files, tables
from restyle.report.results import FIGURES, decimals, write_text
from restyle.report.score_tables import best, overall_column, ranking
from restyle.report.sentences import SENTENCE_COLUMNS
from restyle.report.summary import TOPICS, summary
from restyle.text.escaping import for_latex, for_spreadsheet


def page_data(findings: Findings, comparisons: pd.DataFrame, folder: Path) -> dict[str, Any]:
    """Gather the page's data. A system is known by its place in `systems`, and downloads come already escaped."""
    about, cells, names = findings.about, Cells(findings), list(findings.measured().index)
    columns = findings.filled(*(column for column in FIGURES if column in BETTER))
    scores = read_json(folder / SENTENCE_SCORES)
    note = (
        f"The interval and p are from a paired bootstrap of {about.resamples:,} resamples of the test sentences. They "
        "do not cover other seeds, and nothing corrects for the number of tests. "
        f"Better and worse mean that p < {CLEAR_LEVEL}, and then the 95% interval leaves out 0. "
        f"Perhaps means only that p < {LEVEL}. Judges: {judges_note(about, '', columns)}."
    )
    systems = [
        {
            **_spellings(name),
            "origin": cells.origin(name),
            "about": explain_system(about, name, cells.origin(name)),
            "means": [str(cells.score(name, column) or "") for column in columns],
            "sentences": scores.get(name, {}),
        }
        for name in names
    ]
    return {
        "systems": systems,
        "first": [names.index(name) for name in _first_pair(findings)],
        "columns": [
            {**_spellings(arrow(c, c)), "key": c, "places": decimals(c), "about": explain_term(about, c)}
            for c in columns
        ],
        "pairs": _pairs(comparisons, names, columns),
        "verdicts": {str(grade): words for grade, words in VERDICTS.items()},
        "note": _spellings(note),
        "corpus": _spellings(about.corpus),
        "sortable": [column for column in SENTENCE_COLUMNS if any(column in own for own in scores.values())],
        "rows": [
            [each.source, f"{each.style} → {each.to}", [each.outputs.get(name) for name in names], missed]
            for each in read_sentences(folder / SENTENCES)
            for missed in [[names.index(name) for name in each.missed]]
        ],
    }


def _spellings(text: str) -> dict[str, str]:
    return {"text": text, "tex": for_latex(text), "csv": for_spreadsheet(text)}


def _first_pair(findings: Findings) -> list[str]:
    """Return the best system trained here, and the best of the others."""
    ours = filter(None, [best(findings, "trained")])
    return list(dict.fromkeys([*ours, *ranking(findings, "trained", "released"), *findings.systems("yardstick")]))[:2]


def _pairs(comparisons: pd.DataFrame, names: list[str], columns: list[str]) -> dict[str, list[list[float] | None]]:
    """List the difference, its interval, p and the verdict, by the two systems' places and then by column."""
    pairs: dict[str, list[list[float] | None]] = {}
    for system, rival, column, difference, low, high, p in comparisons.itertuples(index=False):
        own = pairs.setdefault(f"{names.index(system)} {names.index(rival)}", [None] * len(columns))
        rounded = [round(value, decimals(column)) for value in (difference, low, high)]
        own[columns.index(column)] = [*rounded, p, verdict(column, difference, p)]
    return pairs


def write_page(
    folders: Sequence[Path],
    path: Path,
    recipe: RunRecord | None = None,
    agreement: Mapping[str, pd.DataFrame] | None = None,
    *,
    borrowed: bool = False,
) -> None:
    """Write the page for `write_corpus`'s folders. `agreement` is by rated set, maybe `borrowed` from another run."""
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
    environment.globals.update(layout=layout, glossary=glossary, table_files=table_files, format_p=format_p)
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
        "ranked_by": overall_column(findings),
        "summary": dict(zip(TOPICS, paragraphs, strict=True)),
        "columns": findings.filled(*FIGURES),
        "tables": tables(findings) | page_tables(agreement, borrowed=borrowed),
        "charts": charts,
        "data": page_data(findings, comparisons, folder),
    }
