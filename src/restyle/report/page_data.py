"""What the page's scripts need in order to compare two systems and to search the sentences."""

from pathlib import Path
from typing import Any

import pandas as pd

from restyle.report.comparisons import VERDICTS, verdict
from restyle.report.escaping import for_latex, for_spreadsheet
from restyle.report.findings import Findings, read_sentences
from restyle.report.glossary import explain_system, explain_term, judges_note
from restyle.report.layout import Cells, arrow
from restyle.report.rendering import SENTENCE_SCORES, SENTENCES
from restyle.report.resampling import BETTER, LEVEL
from restyle.report.score_tables import best, ranking
from restyle.report.sentences import SENTENCE_COLUMNS
from restyle.report.table import FIGURES, decimals
from restyle.store.atomic import read_json


def page_data(findings: Findings, comparisons: pd.DataFrame, folder: Path) -> dict[str, Any]:
    """A system is known by its place in `systems`. Text for a download comes already escaped for its format."""
    about, cells, names = findings.about, Cells(findings), list(findings.measured().index)
    columns = findings.filled(*(column for column in FIGURES if column in BETTER))
    # A report of an earlier release has no scores by sentence.
    scores = read_json(folder / SENTENCE_SCORES) if (folder / SENTENCE_SCORES).exists() else {}
    note = (
        f"The interval and p are from a paired bootstrap of {about.resamples:,} resamples of the test sentences. They "
        "do not cover other seeds, and nothing corrects for the number of tests. Better and worse mean that the 95% "
        f"interval leaves out 0, and perhaps means only that p < {LEVEL}. Judges: {judges_note(about, '', columns)}."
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
    """The best system trained here, and the best of the others."""
    ours = filter(None, [best(findings, "trained")])
    return list(dict.fromkeys([*ours, *ranking(findings, "trained", "released"), *findings.systems("yardstick")]))[:2]


def _pairs(comparisons: pd.DataFrame, names: list[str], columns: list[str]) -> dict[str, list[list[float] | None]]:
    """By the two systems' places, and then by column: the difference, its interval, p and the verdict."""
    pairs: dict[str, list[list[float] | None]] = {}
    for system, rival, column, difference, low, high, p in comparisons.itertuples(index=False):
        own = pairs.setdefault(f"{names.index(system)} {names.index(rival)}", [None] * len(columns))
        rounded = [round(value, decimals(column)) for value in (difference, low, high)]
        own[columns.index(column)] = [*rounded, p, verdict(column, difference, low, high, p)]
    return pairs
