"""Which code and machine a run came from, and whether a commit describes it."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from ruamel.yaml import YAML

from restyle.core.errors import RestyleError
from restyle.core.params import Schema, overlay, read_yaml
from restyle.core.storage import read_json
from restyle.pipeline.profiles import read_profile
from restyle.report.findings import Findings, Hardware
from restyle.report.layout import Number, Table, TableRow

_CODE = ("src", "stages", "profiles", "dvc.yaml", "Snakefile", "pyproject.toml", "constraints.txt")


class Provenance(Schema):
    format: Literal[1] = 1
    commit: str
    published: str
    hardware: Hardware
    seconds: dict[str, float | None]
    """Each stage's wall time when Snakemake last ran it. None where it never did."""


@dataclass(frozen=True)
class RunRecord:
    """What a reader needs in order to repeat a run."""

    version: str
    date: str
    commit: str | None
    """None where git does not track the project."""
    changed: list[str]
    """The code that differs from the commit's."""
    params: str


def run_record(root: Path) -> RunRecord:
    """Describe the project as it stands. Unlike `verified_provenance`, it refuses nothing."""
    try:
        # The second name fails where the project only lies inside somebody's repository.
        commit, changed = _output(root, "git", "rev-parse", "HEAD", "HEAD:./dvc.yaml").split()[0], _uncommitted(root)
    except (RestyleError, FileNotFoundError):
        commit, changed = None, []
    params = (root / "params.yaml").read_text(encoding="utf-8")
    return RunRecord(version("restyle"), datetime.now(UTC).date().isoformat(), commit, changed, params)


def _uncommitted(root: Path) -> list[str]:
    status = _output(root, "git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=all", "--", *_CODE)
    return [line[3:] for line in status.splitlines()]


def verified_provenance(root: Path, corpus: str, hardware: Hardware) -> Provenance:
    """Refuse a run that a commit does not describe, or that DVC would run again in any part."""
    params = read_yaml(root / "params.yaml")
    jobs = {name for group in params["jobs"].values() for name, job in group.items() if job.get("corpus") == corpus}
    if not jobs:
        known = ", ".join(job["corpus"] for job in params["jobs"]["corpora"].values())
        raise RestyleError(f"The profile {params['profile']} has no corpus '{corpus}'. Choose from: {known}.")
    commit = _output(root, "git", "rev-parse", "HEAD").strip()
    if changed := _uncommitted(root):
        raise RestyleError(f"Commit first, so that a commit names the code: {_some(changed)}.")
    _require_committed_params(root, params)
    if stale := out_of_date(root, target := f"report_corpus@{params['profile']}-{corpus}"):
        raise RestyleError(f"These stages are out of date: {_some(stale)}. Run `dvc repro {target}`.")

    stages = [stage for stage in read_yaml(root / "dvc.lock")["stages"] if stage.partition("@")[2] in jobs]
    times = _snakemake_times(root)
    return Provenance(
        commit=commit,
        published=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        hardware=hardware,
        seconds={stage: times.get(stage) for stage in sorted(stages)},
    )


def out_of_date(root: Path, stage: str) -> list[str]:
    """Return what DVC would run again, of a stage and those that it waits for."""
    command = ["-m", "dvc", "--wait-for-lock", "status", "--json", "--with-deps", stage]
    return list(json.loads(_output(root, sys.executable, *command)))


def _require_committed_params(root: Path, params: dict[str, Any]) -> None:
    """Refuse a params.yaml that differs from the commit's by more than `restyle profile` and the grid."""
    committed = YAML(typ="safe", pure=True).load(_output(root, "git", "show", "HEAD:./params.yaml"))
    if params == committed:
        return
    profile = read_profile(root, params["profile"])
    expected = overlay(committed, profile, {"profile": params["profile"]})
    expected |= {key: params[key] for key in ("grid", "jobs")}
    if differing := [key for key in params | expected if params.get(key) != expected.get(key)]:
        raise RestyleError(f"Commit params.yaml first: it differs from the commit's profile in {_some(differing)}.")


def _snakemake_times(root: Path) -> dict[str, float]:
    """Read each stage's seconds from Snakemake's record of its job. A job's log is named after its stage."""
    records = (read_json(file) for file in (root / ".snakemake" / "metadata").rglob("*") if file.is_file())
    return {
        Path(record["log"][0]).stem: round(record["endtime"] - record["starttime"], 1)
        for record in records
        if all(map(record.get, ("log", "starttime", "endtime")))
    }


def _output(root: Path, *command: str) -> str:
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if result.returncode:
        raise RestyleError(f"`{' '.join(command)}` failed: {' '.join(result.stderr.split())}")
    return result.stdout


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def run_table(findings: Findings, runs: Sequence[Provenance]) -> Table:
    """Tabulate the time that each group of stages took, in the latest of the runs that had it."""
    runs = sorted(runs, key=lambda run: run.published)
    stages = {stage: seconds for run in runs for stage, seconds in run.seconds.items()}
    groups: dict[str, list[float | None]] = {}
    for stage, seconds in sorted(stages.items()):
        groups.setdefault(stage.partition("@")[0], []).append(seconds)
    rows = []
    for name, times in {**groups, "all": list(stages.values())}.items():
        minutes = [seconds / 60 for seconds in times if seconds is not None]
        timed = [Number(sum(minutes)), Number(max(minutes))] if len(minutes) == len(times) > 0 else [None, None]
        rows.append(TableRow(name, "", [Number(len(times), 0), *timed]))
    remarks = [
        *(f"Commit {run.commit[:10]}, published {run.published}, on {run.hardware}." for run in runs),
        "Minutes are wall time under Snakemake, added up over stages that may have run side by side.",
    ]
    if None in stages.values():
        remarks.append("A blank has a stage that Snakemake did not run.")
    return Table(
        f"The run on {findings.about.corpus}", ["stage", "runs", "minutes", "longest"], rows, findings, remarks
    )
