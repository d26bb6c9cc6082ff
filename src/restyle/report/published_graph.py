"""The DVC project in reports/published, whose stages score the stored outputs and write the tables.

It is a project of its own, so that its lock stays in git, and the grid's `dvc status` says nothing of it.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.storage import whole_file, write_lines
from restyle.pipeline.graph import on_one_line, write_yaml
from restyle.report.published import BASELINES, JUDGED, PUBLISHED, published_corpora

FINGERPRINTS = "_fingerprints"
_CONFIG = ("analytics = false", "check_update = false", "no_scm = true")
_HEADING = "# Written by `restyle publish`. docs/published.md explains the stages.\n"


def _stage(function: str, deps: list[str], outs: list[str], keys: list[str], **more: Any) -> dict[str, Any]:
    parts = {
        "deps": deps,
        "params": [{"${item.corpus}/corpus.json": keys}] * bool(keys),
    }
    kept = [{path: on_one_line({"cache": False, "persist": True})} for path in outs]
    command = f"sh ../../stages/run.sh published:{function}" + " ${item}" * bool(keys)
    return {"cmd": command, **{key: on_one_line(value) for key, value in parts.items() if value}, "outs": kept, **more}


def _scoring(function: str, jobs: dict[str, Any], deps: list[str], name: str, keys: list[str]) -> dict[str, Any]:
    deps, out = [*deps, f"{FINGERPRINTS}/{function}.json"], f"${{item.corpus}}/scores/{name}.json.gz"
    each = {key: on_one_line(job) for key, job in jobs.items()}
    return {function: {"foreach": each, "do": _stage(function, deps, [out], ["data", "pretrained", *keys])}}


def write_graph(root: Path) -> None:
    """Give the project a job for each model whose outputs are stored."""
    everything = published_corpora(root)
    corpora = [corpus for corpus in everything if corpus.has_outputs]
    whole = {corpus.name: {"corpus": corpus.name} for corpus in corpora}
    models = {f"{each.name}-{name}": {"corpus": each.name, "model": name} for each in corpora for name in each.models}
    inputs = [f"{each.name}/{'scores' if each.has_outputs else 'data'}" for each in everything]
    written = [
        f"{each.name}/{part}" for each in everything for part in (*["data"] * each.has_outputs, "tables", "figures")
    ]
    stages = {
        "fingerprint": _stage("fingerprint", [], [FINGERPRINTS], [], always_changed=True),
        **_scoring("score", models, ["${item.corpus}/outputs/${item.model}.txt"], "${item.model}", []),
        **_scoring("score_baselines", whole, [], BASELINES, ["yardsticks", "text"]),
        **_scoring("judge", whole, ["${item.corpus}/outputs"], JUDGED, ["yardsticks", "text", "judges"]),
        "tables": _stage("tables", inputs, [*written, "results.csv"], [], always_changed=True),
    }
    with whole_file(root / PUBLISHED / "dvc.yaml") as draft, draft.open("w", encoding="utf-8") as stream:
        stream.write(_HEADING)
        write_yaml({"stages": stages}, stream)
    write_lines(root / PUBLISHED / ".dvc/config", ["[core]", *(f"    {line}" for line in _CONFIG)])
    write_lines(root / PUBLISHED / ".dvc/.gitignore", ["/config.local", "/tmp", "/cache"])
    write_lines(root / PUBLISHED / ".gitattributes", ["# DVC hashes these files' bytes.", "* -text"])


def reproduce(root: Path) -> None:
    """Score what has changed, and write the tables."""
    if subprocess.run([sys.executable, "-m", "dvc", "repro"], cwd=root / PUBLISHED).returncode:
        raise RestyleError(
            "The run is stored, but its tables are not written, for the reason above. Run `make tables`."
        )
