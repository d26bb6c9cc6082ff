"""Writing every published table and figure, and the blocks of the docs that show them."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from restyle.core.errors import RestyleError
from restyle.core.params import parse
from restyle.core.storage import read_json
from restyle.data.corpora.rated import RATED_SETS
from restyle.report import agreement, standings
from restyle.report.findings import Findings
from restyle.report.learning_curves import learning_curves
from restyle.report.provenance import Provenance, run_table
from restyle.report.published import PUBLISHED, PublishedCorpus, published_corpora
from restyle.report.rendering import render, table_files
from restyle.report.results import csv_text, rounded, write_text
from restyle.report.score_tables import tables_over_seeds
from restyle.report.speed_table import speed_table
from restyle.text.escaping import markdown_table

DOCUMENTS = (
    Path("README.md"),
    Path("docs", "results.md"),
    Path("docs", "metrics.md"),
    Path("docs", "edit.md"),
    Path("docs", "performance.md"),
    Path("docs", "models.md"),
)
_OPENING = re.compile(r"^<!-- published: *(\S+?) *-->$", re.MULTILINE)
_CLOSING = "<!-- /published -->"
STANDINGS = "standings"
"""A block can name this in place of a corpus. Its tables are named after corpora, which are published singly."""


def block_names(text: str) -> list[str]:
    return _OPENING.findall(text)


def fill_blocks(text: str, tables: Mapping[str, Mapping[str, str]], where: str) -> str:
    """Put `tables[CORPUS][TABLE]` after each line `<!-- published: CORPUS/TABLE -->`, up to its closing line."""
    head, *parts = _OPENING.split(text)
    for name, rest in zip(parts[::2], parts[1::2], strict=True):
        corpus, _, table = name.partition("/")
        if _CLOSING not in rest:
            raise RestyleError(f"{where}: the block {name} has no end. Add the line {_CLOSING}.")
        if corpus in tables and table not in tables[corpus] and corpus != STANDINGS:
            raise RestyleError(f"{where}: {corpus} has no table '{table}'. Choose from: {', '.join(tables[corpus])}.")
        missing = name if corpus == STANDINGS else corpus
        body = tables.get(corpus, {}).get(table, f"`{missing}` has not been published.\n")
        head += f"<!-- published: {name} -->\n\n{body}\n{rest[rest.index(_CLOSING) :]}"
    return head


def _corpus_files(corpus: PublishedCorpus) -> tuple[Findings, dict[str, str]]:
    """Return a corpus's findings, and the text of each file that is made from them, by its path in the folder."""
    with TemporaryDirectory() as scratch:
        data = Path(scratch, "data") if corpus.has_outputs else corpus.folder / "data"
        if corpus.has_outputs:
            corpus.findings().save(data)
        files = {f"data/{file.name}": file.read_text(encoding="utf-8") for file in data.glob("[!.]*")}
        findings = Findings.load(data)
    if findings.ratings and findings.ratings.made_up:
        raise RestyleError(f"{corpus.folder} holds made-up ratings. Publish it again, which leaves them out.")
    runs = [parse(Provenance, read_json(file), str(file)) for file in sorted(corpus.folder.rglob("run.json"))]
    for name, table in {"run": run_table(findings, runs), **tables_over_seeds(findings)}.items():
        files |= table_files(name, table)
    return findings, files | render(findings)


def differences(root: Path) -> dict[Path, str | None]:
    """Return each file that is not what the published data gives, with what it should hold, or None if it is extra."""
    files: dict[Path, str | None] = {}
    tables: dict[str, dict[str, str]] = {STANDINGS: {}}
    published = []
    for corpus in published_corpora(root):
        findings, own = _corpus_files(corpus)
        files |= {file: None for part in ("data", "tables", "figures") for file in (corpus.folder / part).glob("[!.]*")}
        files |= {corpus.folder / name: text for name, text in own.items()}
        tables[corpus.name] = {Path(name).stem: text for name, text in own.items() if name.endswith(".md")}
        if findings.filled("overall"):
            ranked = standings.of_findings(findings)
            tables[STANDINGS][corpus.name] = standings.as_markdown(ranked)
            tables[STANDINGS][f"{corpus.name}-short"] = standings.as_markdown(standings.main_rows(ranked), tests=False)
        published.append(findings)
    scores = [findings.scores for findings in published]
    files[root / PUBLISHED / "results.csv"] = csv_text(rounded(pd.concat(scores))) if scores else None
    if curves := learning_curves(published):
        tables["learning-curves"] = curves
    if rated := agreement.read_sets({name: root / PUBLISHED / f"agreement-{name}.csv" for name in RATED_SETS}):
        tables["agreement"] = {"sentence": agreement.by_sentence(rated), "system": agreement.by_system(rated)}
    for path in (root / PUBLISHED).glob("bundled-*.csv"):
        card = pd.read_csv(path, dtype=str)
        tables.setdefault("bundled", {})[path.stem.partition("-")[2]] = (
            f"{markdown_table(list(card), card.to_numpy().tolist())}\n"
        )
    for path in (root / PUBLISHED).glob("speed-*.json"):
        tables.setdefault("speed", {})[path.stem.partition("-")[2]] = speed_table(read_json(path))
    for document in DOCUMENTS:
        if (text := _text(root / document)) and block_names(text):
            files[root / document] = fill_blocks(text, tables, str(document))
    return {path: text for path, text in files.items() if text != _text(path)}


def regenerate(root: Path) -> list[Path]:
    """Bring them all up to date. Returns the files that changed."""
    changed = differences(root)
    for path, text in changed.items():
        if text is None:
            path.unlink()
        else:
            write_text(path, text)
    return list(changed)


def _text(path: Path) -> str | None:
    """Read a file whatever the ends of its lines, which git may have changed."""
    return path.read_text(encoding="utf-8") if path.exists() else None
