"""Rewriting params.yaml, with its comments kept."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.params import Params, overlay, read_yaml
from restyle.core.storage import whole_file, write_lines
from restyle.core.terminal import tell
from restyle.core.upgrading import read_params, upgrade
from restyle.data.corpora.gyafc import locate_gyafc
from restyle.data.corpora.settings import FilesData, GyafcData
from restyle.methods import METHODS
from restyle.pipeline.graph import expand, on_one_line, stale_graph, write_yaml
from restyle.pipeline.schema import Grid, PipelineSettings, validate


def sync(
    root: Path,
    profile: str | None = None,
    *,
    corpora: Sequence[str] = (),
    variants: Sequence[str] = (),
    seeds: Sequence[int] = (),
) -> PipelineSettings:
    """Merge `profile`, if given, into `root/params.yaml`, and write its jobs and dvc.yaml anew.

    `corpora`, `variants` and `seeds` replace those of the grid. On an error nothing changes.
    """
    path = root / "params.yaml"
    document = read_yaml(path, keep_comments=True)
    replaced = upgrade(document)
    if profile is not None:
        _merge(document, {**read_profile(root, profile), "profile": profile})
    if corpora or variants or seeds:
        grid = Params(document).section(Grid, "grid")
        _merge(document, {"grid": _chosen_grid(grid, corpora, variants, seeds)})
    with suppress(AttributeError, KeyError, TypeError):  # Validation names what is wrong with such a file.
        _complete(document)
    with whole_file(path) as draft:
        write_yaml(document, draft)
        settings = validate(read_yaml(draft))
        for corpus in settings.active_corpora():
            if isinstance(data := settings.corpora[corpus].data, GyafcData):
                locate_gyafc(data)
            elif isinstance(data, FilesData) and not (root / Path(data.path).expanduser()).exists():
                raise RestyleError(f"{path}: corpora.{corpus}.data.path is {data.path}, which does not exist.")
        jobs = expand(settings)
        document["jobs"] = {group: {name: on_one_line(job) for name, job in own.items()} for group, own in jobs.items()}
        write_yaml(document, draft)
        if graph := stale_graph(root, jobs):
            write_lines(root / "dvc.yaml", graph.splitlines())
    for change in replaced:
        tell(f"{path}: {change}.")
    return settings


def read_profile(root: Path, profile: str) -> dict[str, Any]:
    """Return the values of `root/profiles/PROFILE.yaml`, laid over those of the profile that it `extends`."""
    known = sorted(file.stem for file in (root / "profiles").glob("*.yaml"))
    if profile not in known:
        raise RestyleError(f"Unknown profile '{profile}'. Choose from: {', '.join(known)}.")
    own = read_params(root / "profiles" / f"{profile}.yaml") or {}
    if (base := own.pop("extends", None)) is None:
        return own
    if base not in known or "extends" in (values := read_yaml(root / "profiles" / f"{base}.yaml")):
        raise RestyleError(f"profiles/{profile}.yaml extends '{base}'. Name a profile that extends no other.")
    return _laid_over(values, own)


def params_of_profile(root: Path, profile: str) -> dict[str, Any]:
    """Return the values that `restyle profile` would give params.yaml, but for its jobs. Nothing is written."""
    return _laid_over(read_params(root / "params.yaml"), {**read_profile(root, profile), "profile": profile})


def _laid_over(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Merge the changes in. The grid's corpora are replaced, and not added to."""
    if "corpora" in changes.get("grid", {}):
        values.get("grid", {}).pop("corpora", None)
    return overlay(values, changes)


def _chosen_grid(grid: Grid, corpora: Sequence[str], variants: Sequence[str], seeds: Sequence[int]) -> dict[str, Any]:
    if not variants and (new := [corpus for corpus in corpora if corpus not in grid.corpora]):
        raise RestyleError(f"The grid has no corpus '{new[0]}'. To add it, name its variants with --variant.")
    chosen = {corpus: list(variants or grid.corpora[corpus]) for corpus in corpora or grid.corpora}
    return {"corpora": chosen, "seeds": list(seeds or grid.seeds)}


def _complete(document: Any) -> None:
    """Write in the keys that DVC wants. A new corpus needs only its `data`, and a new method a place in the grid."""
    variants, grid = document["variants"], document["grid"]["corpora"]
    for name in (name for names in grid.values() for name in names if name in METHODS):
        variants.setdefault(name, on_one_line({"method": name}))
    for entry in document["corpora"].values():
        entry.setdefault("outside", None)
    document["runtime"].setdefault("cuda_graphs", False)
    document.setdefault("inference", on_one_line({}))


def _merge(document: Any, values: dict[str, Any], key: str = "") -> None:
    """Merge in place, so that comments stay. The grid's corpora are replaced, not added to."""
    for name, value in values.items():
        if isinstance(value, dict) and isinstance(document.get(name), dict):
            if f"{key}{name}" == "grid.corpora":
                document[name].clear()
            _merge(document[name], value, f"{key}{name}.")
        else:
            document[name] = on_one_line(value)
