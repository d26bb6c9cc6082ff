"""Strict, typed settings, and reading them from params.yaml."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from ruamel.yaml import YAML, YAMLError

from restyle.core.errors import RestyleError

Probability = Annotated[float, Field(ge=0, le=1)]
Dropout = Annotated[float, Field(ge=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
"""Safe as part of a path, a stage name and a shell command."""


class Schema(BaseModel):
    """A record that refuses unknown keys and values of the wrong type. Its validator is built at its first use."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


S = TypeVar("S", bound=BaseModel)


def parse(schema: type[S], values: Any, where: str, key: str = "") -> S:
    """Validate `values`, found at `key` in the file `where`. The error names every key at fault."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        raise RestyleError(f"{where}: {_describe(error, key)}.") from None


def _describe(error: ValidationError, prefix: str) -> str:
    problems = {".".join(map(str, [prefix, *problem["loc"]])).lstrip("."): problem for problem in error.errors()}
    missing = [key for key, problem in problems.items() if problem["type"] == "missing"]
    messages = []
    for key, problem in problems.items():
        if problem["type"] == "extra_forbidden":
            meant = get_close_matches(key, missing, n=1, cutoff=0.8)
            messages.append(f"unknown key {key}" + (f" (did you mean {meant[0]}?)" if meant else ""))
            missing = [name for name in missing if name not in meant]
        elif problem["type"] == "value_error":
            messages.append(f"{key}: {problem['ctx']['error']}".removeprefix(": "))
        elif problem["type"] != "missing":
            messages.append(f"{key or 'the top level'} is {problem['input']!r}: {problem['msg']}")
    return "; ".join(messages + [f"missing key {key}" for key in missing])


def overlay(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Merge nested mappings into a new one. Later layers win."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
            merged[key] = overlay(merged[key], value) if nested else value
    return merged


def read_yaml(path: Path, *, keep_comments: bool = False) -> Any:
    """Read YAML 1.2, as DVC does: PyYAML would read 1e-4 as text."""
    try:
        # The pure parser, so that a file reads the same whether or not the C one is installed.
        return YAML(typ="rt" if keep_comments else "safe", pure=True).load(path)
    except FileNotFoundError:
        raise RestyleError(f"{path} is not here. Run this in the folder that holds dvc.yaml.") from None
    except YAMLError as error:
        raise RestyleError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None


class Params:
    """The values of a parameter file."""

    def __init__(self, values: Any, where: str = "params.yaml") -> None:
        self._values, self.where = values, where

    @classmethod
    def load(cls, path: Path = Path("params.yaml")) -> "Params":
        return cls(read_yaml(path), str(path))

    def value(self, key: str) -> Any:
        """Return the untyped value at a dotted key."""
        value = self._values
        for part in key.split("."):
            if not isinstance(value, dict) or part not in value:
                raise RestyleError(f"{self.where}: missing key {key}.")
            value = value[part]
        return value

    def section(self, schema: type[S], key: str) -> S:
        """Return the typed value at a dotted key."""
        return parse(schema, self.value(key), self.where, key)

    def has_variant(self, name: str) -> bool:
        return name in self._values["variants"]

    def variants_of(self, method: str) -> list[str]:
        return [name for name, entry in self._values["variants"].items() if entry["method"] == method]

    def switches(self, variant: str, corpus: str | None = None) -> dict[str, Any]:
        """Return the settings that a variant's own line sets, with those that it sets for just that corpus."""
        own = self.value(f"variants.{variant}")
        switches = {key: value for key, value in own.items() if key not in ("method", "teacher", "corpora")}
        return overlay(switches, own.get("corpora", {}).get(corpus, {}))

    def variant(self, schema: type[S], variant: str, corpus: str | None = None) -> S:
        """Return a variant's settings: its method's section, overlaid with the corpus's values, then its own."""
        method = self.value(f"variants.{variant}")["method"]
        layers = {key: self.section_or_empty(key) for key in [method, *[f"corpora.{corpus}.{method}"] * bool(corpus)]}
        layers[f"variants.{variant}"] = self.switches(variant, corpus)
        # Validated after each layer, so that an error names the layer that caused it.
        merged: dict[str, Any] = {}
        for key, layer in layers.items():
            merged = overlay(merged, layer)
            settings = parse(schema, merged, self.where, key)
        return settings

    def section_or_empty(self, key: str) -> dict[str, Any]:
        try:
            return self.value(key) or {}
        except RestyleError:
            return {}

    def require_known(self, kind: str, name: str, known: Iterable[str], key: str) -> None:
        if name not in known:
            raise RestyleError(
                f"{self.where}: {key} names the unknown {kind} '{name}'. Choose from: {', '.join(known)}."
            )
