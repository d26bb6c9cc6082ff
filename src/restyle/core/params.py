"""Reading typed sections of params.yaml."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.schema import S, overlay, parse, read_yaml


class Params:
    """The values of a parameter file. It remembers which keys were asked for."""

    def __init__(self, values: Any, where: str = "params.yaml") -> None:
        self._values, self.where = values, where
        self.used: dict[str, Any] = {}

    @classmethod
    def load(cls, path: Path = Path("params.yaml")) -> "Params":
        return cls(read_yaml(path), str(path))

    def value(self, key: str) -> Any:
        """The untyped value at a dotted key."""
        value = self._values
        for part in key.split("."):
            if not isinstance(value, dict) or part not in value:
                raise RestyleError(f"{self.where}: missing key {key}.")
            value = value[part]
        self.used[key] = value
        return value

    def section(self, schema: type[S], key: str) -> S:
        """The typed value at a dotted key."""
        return parse(schema, self.value(key), self.where, key)

    def has_variant(self, name: str) -> bool:
        return name in self._values["variants"]

    def variants_of(self, method: str) -> list[str]:
        return [name for name, entry in self._values["variants"].items() if entry["method"] == method]

    def switches(self, variant: str, corpus: str | None = None) -> dict[str, Any]:
        """What a variant's own line sets of its method's settings, with what it sets for just that corpus."""
        own = self.value(f"variants.{variant}")
        switches = {key: value for key, value in own.items() if key not in ("method", "teacher", "corpora")}
        return overlay(switches, own.get("corpora", {}).get(corpus, {}))

    def variant(self, schema: type[S], variant: str, corpus: str | None = None) -> S:
        """A variant's settings: its method's section, overlaid with the corpus's values, then with its own."""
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
