"""Reading typed sections of params.yaml."""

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

    def variant(self, schema: type[S], variant: str, corpus: str | None = None) -> S:
        """A variant's settings: its method's section, overlaid with its own switches, then with the corpus's."""
        switches = dict(self.value(f"variants.{variant}"))
        method = switches.pop("method")
        layers = {method: self.value(method), f"variants.{variant}": switches}
        if corpus:
            layers[f"corpora.{corpus}.{method}"] = self.value(f"corpora.{corpus}.{method}")
        # Validated after each layer, so that an error names the layer that caused it.
        merged: dict[str, Any] = {}
        for key, layer in layers.items():
            merged = overlay(merged, layer)
            settings = parse(schema, merged, self.where, key)
        return settings
