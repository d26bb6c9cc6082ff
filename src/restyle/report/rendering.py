"""From a corpus's findings to its files of tables and figures."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from restyle.core.storage import whole_folder, write_json, write_lines
from restyle.report import claim_tables, paper_tables, score_tables, verdicts
from restyle.report.figures import figures
from restyle.report.findings import ComparedSentence, Findings
from restyle.report.glossary import QUOTED_JUDGES, judges_note
from restyle.report.layout import Table, as_csv, as_latex, as_markdown
from restyle.report.quoted import other_test_note
from restyle.report.results import HEADLINE, SPREAD_NOTE, csv_text, markdown, rounded, training_note, write_text
from restyle.report.sentences import SentenceScores
from restyle.text.escaping import for_markdown

SENTENCES, SENTENCE_SCORES, COMPARISONS = "sentences.json", "sentence-scores.json", "comparisons.csv"
_LEGEND = (
    "`trained` rows were trained here, on the text named above the table. `released` rows are other authors' outputs, "
    "from models that they trained on their own, usually larger, text, and are scored here. `quoted` rows are copied "
    "from a paper, with its judges, and were not measured here. Compare every row with the yardsticks: no column "
    "stands alone."
)
TABLES: dict[str, Callable[[Findings], Table | None]] = {
    "headline": score_tables.headline,
    "results": score_tables.results,
    "intervals": score_tables.intervals,
    "against-nar": score_tables.against_nar,
    "against-released": score_tables.against_released,
    "speed": score_tables.speed,
    "ma-li": paper_tables.ma_li,
    "ma-li-claims": claim_tables.ma_li_claims,
    "ma-li-verdicts": verdicts.ma_li_verdicts,
    "ma-li-examples": paper_tables.ma_li_examples,
    "fan-automatic": paper_tables.fan_automatic,
    "fan-human": paper_tables.fan_human,
    "fan-ablation": paper_tables.fan_ablation,
    "fan-claims": claim_tables.fan_claims,
    "fan-tests": claim_tables.fan_tests,
    "fan-verdicts": verdicts.fan_verdicts,
    "fan-examples": paper_tables.fan_examples,
    "corpus": paper_tables.corpus_statistics,
}


def tables(findings: Findings) -> dict[str, Table]:
    """Return the tables that the corpus has rows for, each with its judges named."""
    made = {name: table for name, make in TABLES.items() if (table := make(findings))}
    return {
        name: replace(
            table, judges=judges_note(findings.about, name, table.header), quoted_judges=QUOTED_JUDGES.get(name, "")
        )
        for name, table in made.items()
    }


def table_files(name: str, table: Table) -> dict[str, str]:
    writers = {"md": as_markdown, "tex": as_latex, "csv": as_csv}
    return {f"tables/{name}.{suffix}": write(table) for suffix, write in writers.items()}


def render(findings: Findings) -> dict[str, str]:
    """Return each file's text, by its path in the corpus's folder."""
    files: dict[str, str] = {}
    for name, table in tables(findings).items():
        files |= table_files(name, table)
    return files | {f"figures/{chart.name}.svg": chart.draw() for chart in figures(findings)}


def write_corpus(
    findings: Findings,
    sentences: Sequence[ComparedSentence],
    path: Path,
    comparisons: pd.DataFrame,
    scores: SentenceScores,
) -> None:
    """Write the folder of one corpus in a profile's report."""
    with whole_folder(path) as draft:
        findings.save(draft / "data")
        write_json(draft / SENTENCES, [sentence.model_dump() for sentence in sentences])
        write_text(draft / SENTENCE_SCORES, json.dumps(scores, separators=(",", ":"), allow_nan=False))
        write_text(draft / COMPARISONS, csv_text(comparisons))
        # From the saved data, so that publishing gives these very files.
        saved = Findings.load(draft / "data")
        for name, text in render(saved).items():
            write_text(draft / name, text)


def write_results(corpora: Sequence[Findings], folder: Path) -> None:
    """Write results.csv, results.md and a short summary.md, each with every corpus."""
    table = pd.concat(findings.scores for findings in corpora)
    write_text(folder / "results.csv", csv_text(rounded(table)))
    page, summary = ["# Results", "", _LEGEND], []
    for findings in corpora:
        about = findings.about
        other_test = other_test_note(about.sizes) if findings.systems("quoted") else ""
        note = for_markdown(f"{training_note(about.training_text, about.variants)} {other_test}".strip())
        heading = [
            "",
            f"## {about.corpus}",
            "",
            f"{note} {SPREAD_NOTE}" if about.variants and about.seeds[1:] else note,
            "",
        ]
        accuracy = ", ".join(f"{judge} {value:.1f}%" for judge, value in about.source_accuracy.items())
        summary += [*heading, markdown(table, about.corpus, HEADLINE)]
        page += [*heading, markdown(table, about.corpus), "", f"Right on the untouched test sources: {accuracy}.", ""]
        page += ["Signatures:", "", *(f"- `{column}`: `{text}`" for column, text in about.signatures.items())]
    write_lines(folder / "results.md", page)
    write_lines(folder / "summary.md", summary[1:])
