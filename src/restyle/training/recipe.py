"""The settings of a run, from the packaged params.yaml and profiles."""

from pathlib import Path
from typing import Any, NamedTuple

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.core.schema import S, overlay, parse, read_yaml
from restyle.methods.edit.settings import EditSettings, SearchSettings
from restyle.pipeline.profiles import read_profile
from restyle.pipeline.schema import validate
from restyle.pipeline.template import TEMPLATE


class Preset(NamedTuple):
    """The search weights of one of the known corpora, and the tagger's settings that go with them."""

    name: str
    search: SearchSettings
    edit_changes: dict[str, Any]


class Recipe:
    def __init__(self, variant: str, profile: str, overrides: Path | None) -> None:
        self.values = overlay(read_yaml(TEMPLATE / "params.yaml"), read_profile(TEMPLATE, profile))
        where = str(overrides or "params.yaml")
        self._changes: dict[str, Any] = {}
        if overrides:
            if not overrides.is_file() or not isinstance(changes := read_yaml(overrides) or {}, dict):
                raise RestyleError(f"--params needs a YAML file with sections of params.yaml, and {where} is not one.")
            self.values, self._changes = overlay(self.values, changes), changes
        self.sections, self._params = validate(self.values, where), Params(self.values, where)
        if variant not in self.sections.variants:
            raise RestyleError(f"Unknown variant '{variant}'. Choose from: {', '.join(self.sections.variants)}.")

    def method(self, variant: str) -> str:
        return self.sections.variants[variant].method

    def settings(self, schema: type[S], variant: str) -> S:
        return self._params.variant(schema, variant)

    def presets(self, variant: str) -> list[Preset]:
        """A search variant's own settings, then each other set that a corpus has, unless the user set `search`."""
        presets = [Preset("default", self.settings(SearchSettings, variant), {})]
        for corpus, entry in {} if "search" in self._changes else self.sections.corpora.items():
            search = self._params.variant(SearchSettings, variant, corpus)
            if all(search != preset.search for preset in presets):
                presets.append(Preset(corpus, search, entry.edit))
        return presets

    def edit_settings(self, variant: str, preset: Preset) -> EditSettings:
        """A preset's sizes suit its own corpus, so they are not taken over. The user's values come last."""
        own = self.settings(EditSettings, variant)
        sizes = {"train": own.train.model_dump(), "lessons": {"sentences": own.lessons.sentences}}
        values = overlay(own.model_dump(), preset.edit_changes, sizes, self._changes.get("edit", {}))
        return parse(EditSettings, values, self._params.where, "edit")
