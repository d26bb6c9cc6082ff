"""From a corpus's findings to its files of tables and figures."""

from collections.abc import Callable, Sequence
from pathlib import Path

from restyle.report import paper_tables, score_tables
from restyle.report.figures import figures
from restyle.report.findings import Findings, Sentence
from restyle.report.formats import as_csv, as_latex, as_markdown
from restyle.report.layout import Table
from restyle.report.table import write_text
from restyle.store.atomic import whole_folder, write_json

TABLES: dict[str, Callable[[Findings], Table | None]] = {
    "headline": score_tables.headline,
    "results": score_tables.results,
    "intervals": score_tables.intervals,
    "against-nar": score_tables.against_nar,
    "against-released": score_tables.against_released,
    "speed": score_tables.speed,
    "ma-li": paper_tables.ma_li,
    "ma-li-examples": paper_tables.ma_li_examples,
    "fan-automatic": paper_tables.fan_automatic,
    "fan-human": paper_tables.fan_human,
    "fan-ablation": paper_tables.fan_ablation,
    "fan-examples": paper_tables.fan_examples,
    "corpus": paper_tables.corpus_statistics,
}


def tables(findings: Findings) -> dict[str, Table]:
    return {name: table for name, make in TABLES.items() if (table := make(findings))}


def table_files(name: str, table: Table) -> dict[str, str]:
    writers = {"md": as_markdown, "tex": as_latex, "csv": as_csv}
    return {f"tables/{name}.{suffix}": write(table) for suffix, write in writers.items()}


def render(findings: Findings) -> dict[str, str]:
    """Each file's text, by its path in the corpus's folder."""
    files: dict[str, str] = {}
    for name, table in tables(findings).items():
        files |= table_files(name, table)
    return files | {f"figures/{chart.name}.svg": chart.draw() for chart in figures(findings)}


def write_corpus(findings: Findings, sentences: Sequence[Sentence], path: Path) -> None:
    """The folder of one corpus in a profile's report."""
    with whole_folder(path) as draft:
        findings.save(draft / "data")
        write_json(draft / "sentences.json", [sentence.model_dump() for sentence in sentences])
        # From the saved data, so that publishing gives these very files.
        saved = Findings.load(draft / "data")
        for name, text in render(saved).items():
            write_text(draft / name, text)
