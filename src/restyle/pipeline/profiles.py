"""Rewriting params.yaml, with its comments kept."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.core.schema import read_yaml
from restyle.corpora.gyafc import locate_gyafc
from restyle.corpora.settings import FilesData, GyafcData
from restyle.pipeline.jobs import expand
from restyle.pipeline.schema import Grid, PipelineSettings, validate
from restyle.store.atomic import whole_file

_EMPTY_CORPUS: dict[str, Any] = {"outside": None, "nar": {}, "search": {}, "edit": {}, "latent": {"autoencoder": {}}}


def sync(
    root: Path,
    profile: str | None = None,
    *,
    corpora: Sequence[str] = (),
    variants: Sequence[str] = (),
    seeds: Sequence[int] = (),
) -> PipelineSettings:
    """Merge `profile`, if given, into `root/params.yaml`, and write its jobs anew. On an error nothing changes.

    `corpora`, `variants` and `seeds` replace those of the grid.
    """
    path = root / "params.yaml"
    document = read_yaml(path, keep_comments=True)
    if profile is not None:
        _merge(document, {**read_profile(root, profile), "profile": profile})
    if corpora or variants or seeds:
        grid = Params(document).section(Grid, "grid")
        _merge(document, {"grid": _chosen_grid(grid, corpora, variants, seeds)})
    _complete_corpora(document)

    if isinstance(document, dict):
        document.setdefault("inference", {})  # dvc.yaml names it, and an older file lacks it.
    yaml = YAML()
    yaml.width = 200
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    with whole_file(path) as draft:
        yaml.dump(document, draft)
        settings = validate(read_yaml(draft))
        for corpus in settings.active_corpora():
            if isinstance(data := settings.corpora[corpus].data, GyafcData):
                locate_gyafc(data)
            elif isinstance(data, FilesData) and not (root / Path(data.path).expanduser()).exists():
                raise RestyleError(f"{path}: corpora.{corpus}.data.path is {data.path}, which does not exist.")
        document["jobs"] = {
            group: {name: _on_one_line(job) for name, job in jobs.items()} for group, jobs in expand(settings).items()
        }
        yaml.dump(document, draft)
    return settings


def read_profile(root: Path, profile: str) -> dict[str, Any]:
    """The values of `root/profiles/PROFILE.yaml`."""
    known = sorted(file.stem for file in (root / "profiles").glob("*.yaml"))
    if profile not in known:
        raise RestyleError(f"Unknown profile '{profile}'. Choose from: {', '.join(known)}.")
    return read_yaml(root / "profiles" / f"{profile}.yaml") or {}


def _chosen_grid(grid: Grid, corpora: Sequence[str], variants: Sequence[str], seeds: Sequence[int]) -> dict[str, Any]:
    if not variants and (new := [corpus for corpus in corpora if corpus not in grid.corpora]):
        raise RestyleError(f"The grid has no corpus '{new[0]}'. To add it, name its variants with --variant.")
    chosen = {corpus: list(variants or grid.corpora[corpus]) for corpus in corpora or grid.corpora}
    return {"corpora": chosen, "seeds": list(seeds or grid.seeds)}


def _complete_corpora(document: Any) -> None:
    """A new corpus needs only its `data`. DVC wants the other keys too, so they are written in, empty."""
    corpora = document.get("corpora") if isinstance(document, dict) else None
    for entry in corpora.values() if isinstance(corpora, dict) else ():
        if isinstance(entry, dict):
            for key, empty in _EMPTY_CORPUS.items():
                entry.setdefault(key, _on_one_line(deepcopy(empty)))


def _merge(document: Any, values: dict[str, Any], key: str = "") -> None:
    """In place, so that comments stay. The grid's corpora are replaced, not added to."""
    for name, value in values.items():
        if isinstance(value, dict) and isinstance(document.get(name), dict):
            if f"{key}{name}" == "grid.corpora":
                document[name].clear()
            _merge(document[name], value, f"{key}{name}.")
        else:
            document[name] = _on_one_line(value)


def _on_one_line(value: Any) -> Any:
    if isinstance(value, dict | list):
        value = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
        value.fa.set_flow_style()
    return value
