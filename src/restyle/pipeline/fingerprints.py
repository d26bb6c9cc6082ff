"""The small files that stages depend on in place of the source and of params.yaml.

DVC can only compare a file's bytes. So one quick stage, `fingerprint`, depends on all the source and parameters, and
writes down for each other stage just the code that it can run and the settings that it reads.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.params import Params, read_yaml
from restyle.core.storage import read_json, whole_folder, write_json
from restyle.core.terminal import tell
from restyle.methods import METHODS, method_named
from restyle.methods.method import FINGERPRINTS, LOADING, Step
from restyle.methods.run import Run
from restyle.pipeline.cautions import cautions
from restyle.pipeline.graph import CODE, SETTINGS, all_steps, check_project, functions_of
from restyle.pipeline.reachable import Code
from restyle.pipeline.schema import PipelineSettings

GIVEN = ("restyle.methods.run:Run", "restyle.core.params:Params")
"""Every step is handed objects of these classes."""
_FINDS_BY_NAME = {"reporting:corpus_report": METHODS.values()}
"""The report reads what each method declares of its steps and plots."""


def settings_read(params: Params, step: Step, variant: str, corpus: str) -> dict[str, Any]:
    """Return the values, among a variant's settings on a corpus, that can change what the step writes."""
    method = method_named(params.value(f"variants.{variant}.method"))
    settings = params.variant(method.settings, variant, corpus)

    def is_read(key: str) -> bool:
        return (step.settings is None or _is_under(key, step.settings)) and not _is_under(key, method.unread(settings))

    return {key: value for key, value in _flattened(settings.model_dump(mode="json")) if is_read(key)}


def _is_under(key: str, sections: Any) -> bool:
    return any(f"{key}.".startswith(f"{section}.") for section in sections)


def _flattened(values: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        yield from _flattened(value, f"{above}{key}.") if isinstance(value, dict) else [(f"{above}{key}", value)]


def fingerprints(root: Path, settings: PipelineSettings) -> dict[str, Any]:
    """Return the content of each file, by its path in the project."""
    code, functions = Code(root), functions_of(read_yaml(root / "dvc.yaml")["stages"])
    files: dict[str, Any] = {
        CODE.format(stage=name): code.reachable([own, *GIVEN, *_FINDS_BY_NAME.get(own, ())])
        for name, own in functions.items()
    }

    @cache
    def loading(method: str) -> dict[str, str]:
        load = method_named(method).load
        return code.reachable([f"{load.__module__}:{load.__qualname__}"], every_method=True)

    files |= {LOADING.format(variant=name): loading(variant.method) for name, variant in settings.variants.items()}
    for step, method in all_steps().items():
        for job in settings.jobs.get(step.jobs, {}).values() if method and step.settings != () else ():
            read = settings_read(settings.params, step, job["variant"], job["corpus"])
            files[SETTINGS.format(stage=step.name, **job)] = read
    return files


def write_fingerprints(_run: Run) -> None:
    """Validate the project, and write the files. Every other stage waits for this one."""
    settings = check_project()
    for caution in cautions(settings):
        tell(f"warning: {caution}")
    with whole_folder(Path(FINGERPRINTS)) as draft:
        for path, content in fingerprints(Path(), settings).items():
            write_json(draft / Path(path).relative_to(FINGERPRINTS), content)


def require_current(paths: list[Path]) -> None:
    """Refuse to run a stage with other code or settings than DVC would record for it."""
    now = fingerprints(Path(), check_project())
    if any(read_json(path) != now.get(path.as_posix()) for path in paths):
        raise RestyleError("This stage's code or settings changed after `fingerprint` ran. Run the pipeline again.")
