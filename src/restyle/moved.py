"""Keeps every name importable from where an earlier release had it."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED: dict[str, list[str]] = {
    "restyle.api.alignment": ["restyle.rewriting.alignment"],
    **{f"restyle.bench.{name}": [f"restyle.methods.nar.{name}"] for name in ("conversion", "peer")},
    "restyle.methods.edit.edits": ["restyle.rewriting.edits"],
    "restyle.methods.edit.units": ["restyle.rewriting.units"],
    **{f"restyle.training.{name}": ["restyle.training.job"] for name in ("edit", "latent", "methods")},
}
"""For each module that is gone, those that have its names now."""
RENAMED = dict.fromkeys(("train_search", "train_tagger", "train_latent"), "train_variant")


class _Finder:
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for place in MOVED[module.__name__]:
            vars(module).update({key: value for key, value in vars(import_module(place)).items() if key[0] != "_"})
        vars(module).update({old: vars(module)[new] for old, new in RENAMED.items() if new in vars(module)})


sys.meta_path.append(_Finder())
