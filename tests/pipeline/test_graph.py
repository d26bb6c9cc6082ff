import ast
import json
import re
from functools import cache

import pytest

from restyle.core.schema import read_yaml
from restyle.pipeline.profiles import sync
from support import ROOT, edit, run, stages_run, write_gyafc

STAGES = {name: stage["do"] for name, stage in read_yaml(ROOT / "dvc.yaml")["stages"].items()}
LAYERS = [
    {"core"},
    {"text", "store", "files"},
    {"corpora", "nn", "ngram"},
    {"methods", "metrics"},
    {"api", "report", "pipeline", "ratings"},
    {"training", "bench"},
    {"cli", "__init__", "__main__"},
]


@cache
def imports(file):
    """The project's files that `file` imports, wherever in it the import stands."""
    names = set()
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
    candidates = (ROOT / base / f"{name.replace('.', '/')}.py" for name in names for base in ("src", "stages"))
    return {path for path in candidates if path.exists()}


def closure(file):
    found, waiting = set(), {file}
    while waiting:
        found |= waiting
        waiting = set().union(*map(imports, waiting)) - found
    return found


def layer_of(file):
    return file.relative_to(ROOT / "src/restyle").with_suffix("").parts


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_exactly_the_code_that_it_imports(name):
    files = closure(ROOT / "stages" / f"{STAGES[name]['cmd'].split()[2]}.py")
    used = {file if file.parent.name in ("stages", "restyle") else file.parent for file in files}
    declared = {ROOT / path for path in STAGES[name]["deps"] if path.startswith(("src/", "stages/"))}
    assert declared == used | {ROOT / "stages/run.sh"}


def test_imports_point_one_way():
    rank = {name: depth for depth, names in enumerate(LAYERS) for name in names}
    for file in (ROOT / "src/restyle").rglob("*.py"):
        for imported in imports(file):
            ours, theirs = layer_of(file), layer_of(imported)
            assert rank[theirs[0]] <= rank[ours[0]], f"{file} imports {imported}"
            if rank[theirs[0]] == rank[ours[0]] == rank["methods"]:
                assert file.parent == imported.parent, f"{file} imports {imported}"


def test_test_text_and_judges_reach_only_transfer_and_scoring():
    for name, stage in STAGES.items():
        if not name.startswith(("preprocess", "transfer", "evaluate", "sweep", "probe")):
            assert not [path for path in stage["deps"] if re.search(r"/(raw|test|judges)\b", path)], name


@pytest.mark.parametrize(
    ("profile", "corpora"),
    [("demo", {"demo"}), ("cpu", {"yelp-small", "amazon-small", "paradetox"}), ("paper", {"yelp", "amazon", "gyafc"})],
)
def test_both_tools_plan_the_same_graph(project, tmp_path, profile, corpora):
    def jobs():
        sync(project, profile)
        return read_yaml(project / "params.yaml")["jobs"]

    without_gyafc = jobs()
    edit(project / "params.yaml", "folder: null", f"folder: {write_gyafc(tmp_path)}")
    others = {group: {name: job for name, job in some.items() if "gyafc" not in name} for group, some in jobs().items()}
    assert json.loads(json.dumps(others).replace(" gyafc", "")) == without_gyafc

    by_dvc = stages_run(run("dvc", "repro", "--dry", "--force", cwd=project))
    plan = run("snakemake", "--dry-run", "--printshellcmds", cwd=project)
    assert set(re.findall(r"--single-item '?([^' ]+)", plan.stdout + plan.stderr)) == by_dvc
    assert {stage for stage in by_dvc if stage.startswith("fetch@")} == {f"fetch@{profile}-{name}" for name in corpora}
    assert f"tabulate@{profile}" in by_dvc


def test_no_job_waits_for_more_than_half_the_cores(project):
    plan = run("snakemake", "--dry-run", "--cores", "6", cwd=project)
    assert re.findall(r"threads: (\d+)", plan.stdout + plan.stderr) == ["3"]
