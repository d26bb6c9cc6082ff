"""Keeping dvc.yaml in step with the code: a stage for each step, and for every stage the code that it imports."""

import ast
import io
import re
import textwrap
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.schema import read_yaml
from restyle.methods import METHODS
from restyle.pipeline.jobs import Jobs, all_steps, check, expand
from restyle.pipeline.schema import PipelineSettings
from restyle.pipeline.writing import on_one_line, write_yaml
from restyle.steps.method import Step, spell

RUN, _RUNNER = "sh stages/run.sh", Path("stages/stage.py")
_RUNTIME = ["runtime.device", "runtime.deterministic", "runtime.cuda_graphs"]
_NO_TEXT = re.compile(r"\}/(?:guide|selector|models|autoencoders|critics|fine-tuned|code|latent-sums)\b")
"""The outputs that `dvc push` may send. Any other is taken to hold a corpus's text, which its terms may not allow."""


def check_project() -> PipelineSettings:
    """Validate params.yaml, and refuse a dvc.yaml that would let a stale result pass for a fresh one."""
    settings = check(read_yaml(Path("params.yaml")))
    if stale_graph(Path(), expand(settings)):
        raise RestyleError("dvc.yaml no longer matches the code's steps and imports. Run `restyle sync`.")
    return settings


def stale_graph(root: Path, jobs: Jobs) -> str | None:
    """What dvc.yaml should hold, where it says something else. A project of an earlier release keeps its own."""
    if not (root / "dvc.yaml").exists() or "vars" not in (found := read_yaml(root / "dvc.yaml")):
        return None
    document, steps = read_yaml(root / "dvc.yaml", keep_comments=True), all_steps()
    stages, methods = document["stages"], {step.name: method for step, method in steps.items()}
    document["vars"] = [on_one_line({"jobs": {group: {} for group in jobs}})]
    for name in [name for name in stages.keys() - methods if f"{RUN} restyle.methods." in str(stages[name])]:
        del stages[name]
    stages.update({step.name: _stage(step, method, jobs) for step, method in steps.items()})
    imports = cache(partial(_imports, root))
    for name, stage in stages.items():
        if str((definition := stage.get("do", stage))["cmd"]).startswith(RUN):
            places = [definition["cmd"].split()[2], METHODS.get(methods.get(name) or "", "stage")]
            code = _code(_files(root, [place.partition(":")[0] for place in places]), imports)
            data = [path for path in definition.get("deps", []) if not path.startswith(("src/", "stages/"))]
            definition["deps"] = on_one_line([*data, *code])
    return None if document == found else _laid_out(document)


def _code(waiting: set[Path], imports: Callable[[Path], set[Path]]) -> list[str]:
    """The folders of those files and of all that they import. The runner imports torch only for a stage that does."""
    files = {_RUNNER}
    while waiting := waiting - files:
        files |= waiting
        waiting = set().union(*map(imports, waiting))
    paths = {(file if file.parent.name in ("stages", "methods") else file.parent).as_posix() for file in files}
    return sorted(paths | {"src/restyle/steps", "stages/run.sh"})


def _laid_out(document: Any) -> str:
    """A stage's data stands on the first line of its deps, and its code under that. A blank line parts two stages."""
    write_yaml(document, text := io.StringIO(), width=1000)
    wrap = partial(textwrap.fill, width=120, initial_indent=" " * 8, subsequent_indent=" " * 8, break_on_hyphens=False)
    wrapped = re.sub(r"(?m) ?(src/restyle/.*stages/run\.sh.*\])$", lambda code: f"\n{wrap(code[1])}", text.getvalue())
    return re.sub(r"\]\n+(?=  \w+:\n)", "]\n\n", wrapped)


def _stage(step: Step, method: str | None, jobs: Jobs) -> dict[str, Any]:
    def spelt(templates: Any) -> list[str]:
        for key, default in step.defaults.items():
            if not any(key in job for job in jobs[step.jobs].values()):
                templates = [template.replace(f"{{{key}}}", default) for template in templates]
        return [re.sub(r"(?<!\$)\{(\w+)\}", r"${item.\1}", spell(template)) for template in templates]

    plots = [
        {spelt([plot.path])[0]: {"x": plot.x, "y": plot.y, **({"template": plot.template} if plot.template else {})}}
        for plot in step.plots
    ]
    parts = {
        "meta": dict(step.needs),
        "deps": spelt(step.reads),
        "params": spelt([*step.keys(method), *_RUNTIME * bool(step.loop or step.needs.get("gpu") == "whole")]),
        # Whatever opens a model reads the digest of its method's code, and so need not list every method.
        "outs": [
            path if not step.model_holds_text and _NO_TEXT.search(path) else {path: {"push": False}}
            for path in spelt([*step.writes, *["{dir}/code/{name}"] * ("{model}" in step.writes)])
        ],
        "metrics": spelt(step.metrics),
        "plots": plots,
    }
    command = {"cmd": f"{RUN} {step.run} ${{item}}"}
    return {"foreach": f"${{jobs.{step.jobs}}}", "do": command | {k: on_one_line(v) for k, v in parts.items() if v}}


def _files(root: Path, modules: list[str]) -> set[Path]:
    places = (Path(base, *module.split(".")).with_suffix(".py") for module in modules for base in ("src", "stages"))
    return {place for place in places if (root / place).is_file()}


def _imports(root: Path, file: Path) -> set[Path]:
    """The project's files that `file` imports, wherever in it the import stands."""
    modules = []
    for node in ast.walk(ast.parse((root / file).read_bytes(), str(file))):
        if isinstance(node, ast.ImportFrom):
            base = ".".join([*(file.parts[1 : -node.level] if node.level else ()), *filter(None, [node.module])])
            modules += [base, *(f"{base}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
    return _files(root, modules)
