"""The settings of a run, from the packaged params.yaml and profiles."""

from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.core.schema import S, overlay, read_yaml
from restyle.methods.edit.presets import Preset, edit_settings, presets
from restyle.methods.edit.settings import EditSettings
from restyle.pipeline.planning import plan
from restyle.pipeline.profiles import read_profile
from restyle.pipeline.schema import validate
from restyle.pipeline.template import TEMPLATE


def _unpinned(changes: dict[str, Any]) -> dict[str, Any]:
    """Another network, named with no revision, does not take that of the network which it replaces."""
    own = {key: _unpinned(value) if isinstance(value, dict) else value for key, value in changes.items()}
    if isinstance(base := own.get("base"), dict) and "model" in base:
        own["base"] = {"revision": None, **base}
    return own


class Recipe:
    def __init__(self, variant: str, profile: str, overrides: Path | None) -> None:
        self.values = overlay(read_yaml(TEMPLATE / "params.yaml"), read_profile(TEMPLATE, profile))
        where = str(overrides or "params.yaml")
        self.changes: dict[str, Any] = {}
        if overrides:
            if not overrides.is_file() or not isinstance(changes := read_yaml(overrides) or {}, dict):
                raise RestyleError(f"--params needs a YAML file with sections of params.yaml, and {where} is not one.")
            self.values, self.changes = overlay(self.values, _unpinned(changes)), changes
        self.sections, self.params = validate(self.values, where), Params(self.values, where)
        self.require(variant)

    def require(self, variant: str) -> None:
        if variant not in self.sections.variants:
            raise RestyleError(f"Unknown variant '{variant}'. Choose from: {', '.join(self.sections.variants)}.")

    def teach(self, variant: str, pairs: Path) -> bool:
        """Make the file that variant's teacher. False, and nothing changes, if its method cannot learn from pairs."""
        distils = "distillation" in self.params.section_or_empty(self.method(variant))
        switches = {"teacher": str(pairs), **({"distillation": True} if distils else {})}
        params = Params(overlay(self.values, {"variants": {variant: switches}}), self.params.where)
        try:
            plan(params, variant, 0)
        except RestyleError:
            return False
        self.params = params
        return True

    def method(self, variant: str) -> str:
        return self.sections.variants[variant].method

    def settings(self, schema: type[S], variant: str) -> S:
        return self.params.variant(schema, variant)

    def presets(self, variant: str) -> list[Preset]:
        return presets(self.params, variant, self.changes)

    def edit_settings(self, variant: str, preset: Preset) -> EditSettings:
        return edit_settings(self.params, variant, preset, self.changes)
