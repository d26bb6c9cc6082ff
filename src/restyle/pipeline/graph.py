"""Keeping the `jobs` of params.yaml in step with the grid, and dvc.yaml with the methods' steps.

That section exists because a DVC matrix cannot give each corpus its own variants.
"""

import io
import re
import zlib
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from restyle.core.errors import RestyleError
from restyle.core.params import read_yaml
from restyle.core.upgrading import read_params
from restyle.data.corpora.rated import RATED_SETS
from restyle.data.corpora.settings import Data, own_files
from restyle.methods import METHODS, method_named
from restyle.methods.method import FINGERPRINTS, SHARED, Step, expand_template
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
    groups = (*(step.jobs for step in all_steps()), "transfer", "agreement", "tabulate")
    jobs: Jobs = {group: {} for group in groups}
    for corpus, variants in settings.active_corpora().items():
        name, place = f"{profile}-{corpus}", {"corpus": corpus, "dir": f"data/{profile}/{corpus}"}
        jobs["corpora"][name] = {**place, "origin": _origin(settings.corpora[corpus].data)}
        for seed, variant in product(settings.grid.seeds, variants):
            planned += [(name, place, job) for job in plan(settings.params, variant, seed, corpus)]
            jobs["transfer"][f"{name}-{variant}-s{seed}"] = {**place, "variant": variant, "seed": seed}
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
    if any(settings.jobs.get(group, {}) != jobs for group, jobs in expected.items()):
        raise RestyleError(
            "params.yaml: the jobs section no longer matches the grid. Run `restyle sync`. `dvc exp run -S` cannot "
            "add or remove stages: for other seeds or variants, run `restyle sync --seed N --variant NAME` before it."
        )
    return settings


RUN, FIRST_STAGE = "sh stages/run.sh", "fingerprint"
CODE = f"{FINGERPRINTS}/code/{{stage}}.json"
SETTINGS = f"{FINGERPRINTS}/settings/{{stage}}/{{corpus}}/{{variant}}.json"
_RUNTIME = ["runtime.device", "runtime.deterministic", "runtime.cuda_graphs"]
_NO_TEXT = re.compile(r"\}/(?:guide|selector|models|autoencoders|critics|fine-tuned|latent-sums)\b")
"""The outputs that `dvc push` may send. Any other is taken to hold a corpus's text, which its terms may not allow."""


def check_project() -> PipelineSettings:
    """Validate params.yaml, and refuse a dvc.yaml that would let a stale result pass for a fresh one."""
    settings = check(read_params())
    if stale_graph(Path(), expand(settings)):
        raise RestyleError("dvc.yaml no longer matches the methods' steps. Run `restyle sync`.")
    return settings


def functions_of(stages: Mapping[str, Any]) -> dict[str, str]:
    """Return the function of each stage that runs one of the project's, but for the stage that all others wait for."""
    commands = {name: str(stage.get("do", stage)["cmd"]) for name, stage in stages.items() if name != FIRST_STAGE}
    return {name: command.split()[2] for name, command in commands.items() if command.startswith(RUN)}


def stale_graph(root: Path, jobs: Jobs) -> str | None:
    """Return what dvc.yaml should hold, where it says something else."""
    if not (root / "dvc.yaml").exists():
        return None
    found, document, steps = read_yaml(root / "dvc.yaml"), read_yaml(root / "dvc.yaml", keep_comments=True), all_steps()
    if (
        FIRST_STAGE not in (stages := document["stages"])
        or not (root / "src/restyle/pipeline/fingerprints.py").exists()
    ):
        advice = "Lay out a new one with `restyle init`, and copy params.yaml into it"
        raise RestyleError(f"This project is not of this release of restyle. {advice}.")
    document["vars"] = [on_one_line({"jobs": {group: {} for group in jobs}})]
    for name, function in functions_of(stages).items():
        if function.startswith("restyle.methods.") and name not in {step.name for step in steps}:
            del stages[name]
    stages.update({step.name: _stage(step, method, jobs) for step, method in steps.items()})
    # DVC lets no stage depend on dvc.yaml. Through this digest, the first stage runs again for a new or changed stage.
    listed = zlib.crc32(repr(sorted(functions_of(stages).items())).encode())
    stages[FIRST_STAGE]["cmd"] = f"{RUN} restyle.pipeline.fingerprints:write_fingerprints --stages {listed:08x}"
    for name in functions_of(stages):
        definition = stages[name].get("do", stages[name])
        others = [path for path in definition.get("deps", []) if not path.startswith(f"{FINGERPRINTS}/code/")]
        definition["deps"] = on_one_line([*others, CODE.format(stage=name)])
    if document == found:
        return None
    write_yaml(document, text := io.StringIO(), width=1000)
    return re.sub(r"\]\n+(?=  \w+:\n)", "]\n\n", text.getvalue())  # A blank line follows each stage.


def _stage(step: Step, method: str | None, jobs: Jobs) -> dict[str, Any]:
    def for_dvc(templates: Any) -> list[str]:
        for key, default in step.defaults.items():
            if not any(key in job for job in jobs[step.jobs].values()):
                templates = [template.replace(f"{{{key}}}", default) for template in templates]
        return [re.sub(r"(?<!\$)\{(\w+)\}", r"${item.\1}", expand_template(template)) for template in templates]

    settings = [SETTINGS.replace("{stage}", step.name)] if method and step.settings != () else []
    written = [
        path if not step.model_holds_text and _NO_TEXT.search(path) else {path: {"push": False}}
        for path in for_dvc(step.writes)
    ]
    parts = {
        "meta": dict(step.needs),
        "deps": for_dvc([*step.reads, *settings]),
        "params": for_dvc([*step.params, *_RUNTIME * bool(step.loop or step.needs.get("gpu") == "whole")]),
        "outs": [*written, *for_dvc([*step.notes, *(plot.path for plot in step.plots)])],
    }
    command = {"cmd": f"{RUN} {step.run} ${{item}}"}
    return {"foreach": f"${{jobs.{step.jobs}}}", "do": command | {k: on_one_line(v) for k, v in parts.items() if v}}
