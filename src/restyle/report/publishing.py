"""reports/published: each corpus's data, and the tables, figures and blocks of the docs that are written from it."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from restyle.core.errors import RestyleError
from restyle.core.params import Params, parse
from restyle.core.storage import read_json, whole_folder, write_json
from restyle.data.corpora.rated import RATED_SETS
from restyle.report import agreement, seeds, standings
from restyle.report.findings import Findings, Hardware
from restyle.report.provenance import Provenance, run_table, verified_provenance
from restyle.report.rendering import render, table_files
from restyle.report.results import csv_text, rounded, write_text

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


PUBLISHED = Path("reports", "published")
DOCUMENTS = (Path("README.md"), Path("docs", "results.md"), Path("docs", "metrics.md"))


def _finished(root: Path, corpus: str, hardware: Hardware) -> tuple[Findings, Provenance]:
    run, profile = verified_provenance(root, corpus, hardware), Params.load(root / "params.yaml").value("profile")
    return Findings.load(root / "reports" / profile / "corpora" / corpus / "data"), run


def save_seeds(root: Path, corpus: str, hardware: Hardware, path: Path) -> None:
    """Write the active profile's scores to a file, for another run to publish with its own."""
    if not path.name.endswith(".json.gz"):
        raise RestyleError(f"The file is gzipped JSON, so end its name in .json.gz, as in {path.stem}.json.gz.")
    seeds.gather(root, *_finished(root, corpus, hardware)).save(path)


def publish(
    root: Path,
    corpus: str,
    hardware: Hardware,
    *,
    examples: bool = True,
    others: Sequence[Path] = (),
    force: bool = False,
) -> list[str]:
    """Replace one corpus's published data with that of the active profile's run. Returns what was left out.

    `others` are files from `save_seeds`, whose seeds join this run's. Only with `force` may a published seed go.
    """
    loaded = [(path, seeds.Seeds.load(path)) for path in others]
    (findings, run), left_out, runs = _finished(root, corpus, hardware), [], []
    if findings.about.source == "demo":
        raise RestyleError(f"{corpus} is synthetic, and its scores say nothing about real text. Publish a real corpus.")
    if loaded:
        runs = [seeds.gather(root, findings, run), *(other for _, other in loaded)]
        seeds.require_mergeable(runs[0], loaded)
        findings = seeds.merge(root, findings, runs)
    if not force and (lost := _lost_seeds(root / PUBLISHED / corpus, findings)):
        raise RestyleError(
            f"The published {corpus} has seeds that this run lacks: {', '.join(map(str, lost))}. Add their files with "
            "--with, or drop them with --force."
        )
    if findings.ratings and findings.ratings.made_up:
        findings = replace(findings, ratings=None)
        left_out.append("the ratings, which are made up")
    if not examples or findings.about.source == "gyafc":
        findings = replace(findings, examples=[])
        left_out.append("the example sentences" + ", as GYAFC is given out only on request" * examples)
    with whole_folder(root / PUBLISHED / corpus) as draft:
        findings.save(draft / "data")
        write_json(draft / "run.json", run.model_dump())
        shutil.copyfile(root / "dvc.lock", draft / "dvc.lock")
        if runs:
            write_text(draft / "seeds.csv", csv_text(seeds.scores_by_seed(runs)))
            write_json(draft / "merged.json", [other.model_dump(include={"seeds", "run"}) for other in runs[1:]])
    return left_out


def _lost_seeds(published: Path, findings: Findings) -> list[int]:
    old = Findings.load(published / "data").about.seeds if published.is_dir() else []
    return sorted(set(old) - set(findings.about.seeds))


def published_corpora(root: Path) -> list[Path]:
    return sorted(folder for folder in (root / PUBLISHED).glob("[!.]*") if folder.is_dir())


def differences(root: Path) -> dict[Path, str | None]:
    """Return each file that is not what the published data gives, with what it should hold, or None if it is extra."""
    files: dict[Path, str | None] = {}
    tables, scores = {}, []
    for folder in published_corpora(root):
        findings = Findings.load(folder / "data")
        if findings.ratings and findings.ratings.made_up:
            raise RestyleError(f"{folder} holds made-up ratings. Publish it again, which leaves them out.")
        run = parse(Provenance, read_json(folder / "run.json"), str(folder / "run.json"))
        rendered = render(findings) | table_files("run", run_table(findings, run))
        for name, table in seeds.tables_over_seeds(findings).items():
            rendered |= table_files(name, table)
        files |= {file: None for part in ("tables", "figures") for file in (folder / part).glob("[!.]*")}
        files |= {folder / name: text for name, text in rendered.items()}
        tables[folder.name] = {Path(name).stem: text for name, text in rendered.items() if name.endswith(".md")}
        scores.append(findings.scores)
    files[root / PUBLISHED / "results.csv"] = csv_text(rounded(pd.concat(scores))) if scores else None
    tables |= _loose_tables(root / PUBLISHED)
    for document in DOCUMENTS:
        if (text := _text(root / document)) and block_names(text):
            files[root / document] = fill_blocks(text, tables, str(document))
    return {path: text for path, text in files.items() if text != _text(path)}


def _loose_tables(folder: Path) -> dict[str, dict[str, str]]:
    """Return the blocks `standings/CORPUS` and `agreement/LEVEL`, from the files beside the corpora's folders."""
    tables: dict[str, dict[str, str]] = {}
    for path in sorted(folder.glob("standings-*.csv")):
        name, table = path.stem.removeprefix("standings-"), pd.read_csv(path, dtype={"system": str})
        tables.setdefault(STANDINGS, {})[name] = standings.as_markdown(table)
        tables[STANDINGS][f"{name}-short"] = standings.as_markdown(standings.main_rows(table), tests=False)
    paths = {name: folder / f"agreement-{name}.csv" for name in RATED_SETS}
    if rated := {name: pd.read_csv(path) for name, path in paths.items() if path.exists()}:
        tables["agreement"] = {"sentence": agreement.by_sentence(rated), "system": agreement.by_system(rated)}
    return tables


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
