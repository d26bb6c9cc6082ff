"""The settings of a run, from the packaged params.yaml and profiles, and its variant if the user names none."""

from itertools import chain
from pathlib import Path
from typing import Any

import regex

from restyle.core.errors import RestyleError
from restyle.core.params import Params, overlay, read_yaml
from restyle.core.terminal import tell
from restyle.core.upgrading import upgrade
from restyle.data.corpus import Corpus
from restyle.pipeline.planning import plan
from restyle.pipeline.profiles import read_profile
from restyle.pipeline.schema import validate
from restyle.pipeline.template import TEMPLATE
from restyle.text.language import FOREIGN, foreign_share

_OWN_STYLE = {"seq2seq": {"from_default": True}}
"""In the grid, that would make a row supervised. A user only wants the best model."""


def _unpinned(changes: dict[str, Any]) -> dict[str, Any]:
    """Clear the revision of a network that is named without one, so it does not take that of the one it replaces."""
    own = {key: _unpinned(value) if isinstance(value, dict) else value for key, value in changes.items()}
    if isinstance(base := own.get("base"), dict) and "model" in base:
        own["base"] = {"revision": None, **base}
    return own


class Recipe:
    def __init__(self, variant: str, profile: str, overrides: Path | None) -> None:
        self.values = overlay(read_yaml(TEMPLATE / "params.yaml"), read_profile(TEMPLATE, profile), _OWN_STYLE)
        where = str(overrides or "params.yaml")
        self.changes: dict[str, Any] = {}
        if overrides:
            if not overrides.is_file() or not isinstance(changes := read_yaml(overrides) or {}, dict):
                raise RestyleError(f"--params needs a YAML file with sections of params.yaml, and {where} is not one.")
            for change in upgrade(changes):
                tell(f"warning: {where}: {change}.")
            self.values, self.changes = overlay(self.values, _unpinned(changes)), changes
        self.values["grid"] = {"seeds": [0], "corpora": {"demo": []}}  # The rules for the rows of a table do not apply.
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


UNPAIRED_MINUTES = 30
"""From unpaired text, `pretrained` must first train its teacher and its critic."""
_PAIRED_MINUTES = 5
_UNSPELT, _MOST_UNSPELT = regex.compile(r"(?![a-zßàáâäçèéêîóôöùûüăşţșț])[\p{Ll}\p{Lo}]"), 0.1
"""The letters that Flan-T5 cannot write, and the share of lines that may have one."""


def choose_variant(corpus: Corpus, minutes: float, *, paired: bool, own_base: bool) -> tuple[str, str]:
    """Return the variant, and why. `own_base` is whether the user named the pretrained network."""
    sample = list(chain(*(lines[:300] for lines in corpus.train.values())))
    is_spelt = sum(bool(_UNSPELT.search(line)) for line in sample) <= _MOST_UNSPELT * len(sample)
    if own_base:
        return "pretrained", "you named a network to start from"
    if not (is_spelt if paired else foreign_share(sample) <= FOREIGN):
        return (
            "edit",
            "the default pretrained network does not know this language. Name another as seq2seq.base in --params",
        )
    if minutes < (needed := _PAIRED_MINUTES if paired else UNPAIRED_MINUTES):
        return "edit", f"it is the quickest. With --minutes {needed} or more, `pretrained` would write better"
    return "pretrained", f"there {'are pairs' if paired else 'is English text'}, and time to fine-tune a network"
