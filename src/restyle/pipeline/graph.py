"""Keeping the `jobs` of params.yaml in step with the grid, and dvc.yaml with the methods' steps and imports."""

import ast
import io
import re
import textwrap
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from restyle.core.errors import RestyleError
from restyle.core.params import read_yaml
from restyle.data.corpora.rated import RATED_SETS
from restyle.data.corpora.settings import Data, own_files
from restyle.methods import METHODS, method_named
from restyle.methods.method import SHARED, Step, expand_template
from restyle.pipeline.planning import plan, values_of
from restyle.pipeline.schema import PipelineSettings, validate


def write_yaml(document: Any, destination: Any, width: int = 200) -> None:
    yaml = YAML()
    yaml.width = width
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.dump(document, destination)


def on_one_line(value: Any) -> Any:
    if isinstance(value, dict | list):
        value = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
        value.fa.set_flow_style()
    return value


Jobs = dict[str, dict[str, dict[str, Any]]]
"""Jobs are keyed by group, and then by the name that follows the @ in a stage's name."""


def all_steps() -> dict[Step, str | None]:
    """Return every step, each with its method where it has one."""
    return dict.fromkeys(SHARED) | {step: name for name in METHODS for step in method_named(name).steps}


def expand(settings: PipelineSettings) -> Jobs:
    """List every job that the grid needs. A teacher is trained for its students even if the grid does not list it."""
    profile, planned = settings.profile, []
    groups = (*(step.jobs for step in all_steps()), "transfer", "evaluate", "agreement", "tabulate")
    jobs: Jobs = {group: {} for group in groups}
    for corpus, variants in settings.active_corpora().items():
        name, place = f"{profile}-{corpus}", {"corpus": corpus, "dir": f"data/{profile}/{corpus}"}
        jobs["corpora"][name] = {**place, "origin": _origin(settings.corpora[corpus].data)}
        for seed, variant in product(settings.grid.seeds, variants):
            planned += [(name, place, job) for job in plan(settings.params, variant, seed, corpus)]
            jobs["transfer"][f"{name}-{variant}-s{seed}"] = {**place, "variant": variant, "seed": seed}
        if variants:
            jobs["evaluate"][name] = dict(place)
    # A default stands in dvc.yaml itself, until one job of the group has a value of its own.
    varying = {(job.step.jobs, key) for _, _, job in planned for key in job.values}
    for name, place, job in planned:
        values = {k: v for k, v in values_of(job, place).items() if k in place or (job.step.jobs, k) in varying}
        parts = [name, values.get("variant"), f"s{values['seed']}" if "seed" in values else None]
        jobs[job.step.jobs].setdefault("-".join(filter(None, parts)), {}).update(values)
    for rated, corpus in _rated_sets(settings).items() if settings.grid.agreement else ():
        jobs["agreement"][f"{profile}-{rated}"] = {"corpus": corpus, "dir": f"data/{profile}/{corpus}", "rated": rated}
    jobs["tabulate"][profile] = {"corpora": " ".join(settings.active_corpora())}
    return jobs


def _rated_sets(settings: PipelineSettings) -> dict[str, str]:
    """Pair each set of ratings that the grid has judges for with their corpus. One that none suits borrows some."""
    suited = {
        name: corpus
        for corpus in reversed(settings.active_corpora())
        for name, rated in RATED_SETS.items()
        if settings.corpora[corpus].data.source in rated.corpora
    }
    hosts = [suited[name] for name in RATED_SETS if name in suited]
    return {
        name: suited.get(name, hosts[0])
        for name, rated in RATED_SETS.items()
        if name in suited or (hosts and not rated.corpora)
    }


def _origin(data: Data) -> str:
    """Return the dependency of `fetch`: a user's own files, or else the list of downloads."""
    return str(own_files(data) or "src/restyle/corpora/sources.tsv")


def check(values: Any) -> PipelineSettings:
    """Validate params.yaml's values, and refuse jobs that no longer match the grid."""
    settings = validate(values)
    expected = expand(settings)
    if {
        group: {} for group in expected
    } | settings.jobs != expected:  # A stored file lacks the groups of newer methods.
        raise RestyleError(
            "params.yaml: the jobs section no longer matches the grid. Run `restyle sync`. `dvc exp run -S` cannot "
            "add or remove stages: for other seeds or variants, run `restyle sync --seed N --variant NAME` before it."
        )
    return settings


RUN, _RUNNER = "sh stages/run.sh", Path("stages/stage.py")
_STEP_CODE = Path("src/restyle/methods/run.py")
_LISTED_BY_FILE = ("stages", "text", "data", "metrics", "methods", "pipeline", "training")
"""A stage uses little of these folders, so it depends on just those files. Any other folder is a dependency whole."""
_DATA_OF = {"download.py": "corpora", "typed_reviews.py": "metrics/typed_reviews.tsv"}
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
    """Return what dvc.yaml should hold, where it says something else."""
    if not (root / "dvc.yaml").exists():
        return None
    found, document, steps = read_yaml(root / "dvc.yaml"), read_yaml(root / "dvc.yaml", keep_comments=True), all_steps()
    if not (root / _STEP_CODE).is_file():
        advice = "Lay out a new one with `restyle init`, and copy params.yaml into it"
        raise RestyleError(f"This project's src/ is not of this release of restyle. {advice}.")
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
    """Return those files and all that they import, as a stage's dependencies."""
    files = {_RUNNER}  # Its imports are not followed, since it imports torch only for a stage that does.
    while waiting := waiting - files:
        files |= waiting
        waiting = set().union(*map(imports, waiting))
    paths = {file if file.parent.name in _LISTED_BY_FILE else file.parent for file in {*files, _STEP_CODE}}
    paths |= {Path("src/restyle", _DATA_OF[file.name]) for file in files if file.name in _DATA_OF}
    return sorted({"stages/run.sh", *(path.as_posix() for path in paths if paths.isdisjoint(path.parents))})


def _laid_out(document: Any) -> str:
    """Write dvc.yaml with a stage's data on the first line of its deps, its code under that, and a blank line after."""
    write_yaml(document, text := io.StringIO(), width=1000)
    wrap = partial(textwrap.fill, width=120, initial_indent=" " * 8, subsequent_indent=" " * 8, break_on_hyphens=False)
    wrapped = re.sub(r"(?m) ?(src/restyle/.*stages/run\.sh.*\])$", lambda code: f"\n{wrap(code[1])}", text.getvalue())
    return re.sub(r"\]\n+(?=  \w+:\n)", "]\n\n", wrapped)


def _stage(step: Step, method: str | None, jobs: Jobs) -> dict[str, Any]:
    def spelt(templates: Any) -> list[str]:
        for key, default in step.defaults.items():
            if not any(key in job for job in jobs[step.jobs].values()):
                templates = [template.replace(f"{{{key}}}", default) for template in templates]
        return [re.sub(r"(?<!\$)\{(\w+)\}", r"${item.\1}", expand_template(template)) for template in templates]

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
    """Return the project's files that `file` imports, wherever in it the import stands."""
    modules = []
    for node in ast.walk(ast.parse((root / file).read_bytes(), str(file))):
        if isinstance(node, ast.ImportFrom):
            base = ".".join([*(file.parts[1 : -node.level] if node.level else ()), *filter(None, [node.module])])
            modules += [base, *(f"{base}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
    return _files(root, modules)
