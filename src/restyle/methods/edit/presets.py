"""Fitting the search. On a corpus outside the grid, it tries the weights of each known corpus on dev."""

import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from restyle.core.params import Params, overlay, parse
from restyle.core.storage import write_json
from restyle.core.terminal import tell
from restyle.methods.edit.settings import EditSettings, SearchSettings
from restyle.methods.run import Run

CHOICE = "{dir}/tuning/{name}.json"
"""The name of the best preset, and the seconds that it takes to search a sentence."""
_TRIAL_SENTENCES = 300


class Preset(NamedTuple):
    """The search weights of one of the known corpora, and the tagger's settings that go with them."""

    name: str
    search: SearchSettings
    edit_changes: dict[str, Any]


def presets(params: Params, variant: str, changes: Mapping[str, Any]) -> list[Preset]:
    """List a search variant's own settings, then each other set that a corpus has, unless the user set `search`."""
    found = [Preset("default", params.variant(SearchSettings, variant), {})]
    for corpus in {} if "search" in changes else params.value("corpora"):
        search = params.variant(SearchSettings, variant, corpus)
        if all(search != preset.search for preset in found):
            found.append(Preset(corpus, search, params.section_or_empty(f"corpora.{corpus}.edit")))
    return found


def edit_settings(params: Params, variant: str, preset: Preset, changes: Mapping[str, Any]) -> EditSettings:
    """Apply a preset, less its sizes, which suit its own corpus. The user's and the variant's values win."""
    own = params.variant(EditSettings, variant).model_dump()
    sizes = {"train": own["train"], "lessons": {"sentences": own["lessons"]["sentences"]}}
    values = overlay(own, preset.edit_changes, sizes, changes.get("edit", {}), params.switches(variant))
    return parse(EditSettings, values, params.where, "edit")


def fit_search(run: Run) -> None:
    from restyle.methods.edit.teacher import fit_teacher

    if run.corpus:
        fit_teacher(run.tokens, run.settings(SearchSettings), run.model)
        return
    trials: list[dict[str, Any]] = []
    for preset in presets(run.params, run.variant, run.changes):
        if trials and trials[-1]["took"] > run.seconds_left():
            tell(f"No time is left to try the teacher's '{preset.name}' weights.")
        else:
            started, path = time.monotonic(), run.folder / "presets" / preset.name
            fit_teacher(run.tokens, preset.search, path)
            trials.append(_try(run, path) | {"took": time.monotonic() - started})
    best = max(trials, key=lambda trial: trial["score"])
    tell(f"The teacher has the '{best['name']}' weights.")
    write_json(run.path(CHOICE), best)
    run.model.parent.mkdir(exist_ok=True)
    shutil.move(run.folder / "presets" / best["name"], run.model)


def _try(run: Run, path: Path) -> dict[str, Any]:
    from restyle.methods.edit.teacher import Teacher
    from restyle.nn.selection import DevSelection

    wanted = run.params.section(EditSettings, "edit").selection.model_copy(update={"sentences": _TRIAL_SENTENCES})
    selection = DevSelection(run.classifier("selector"), run.tokens.dev_examples, wanted)
    teacher, started = Teacher(path), time.monotonic()
    measured = selection.measure(teacher.transfer)
    tell(f"Teacher, '{path.name}' weights: accuracy {measured['acc']:.1f}%, self-BLEU {measured['self_bleu']:.1f}.")
    seconds = (time.monotonic() - started) / len(selection.examples)
    return {"name": path.name, "score": measured["score"], "seconds": seconds}
