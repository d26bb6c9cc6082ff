"""The options that make `dvc exp show` readable. Left alone, it has a column for every parameter, score and input."""

import re
from collections.abc import Sequence

from restyle.core.params import Params
from restyle.pipeline.schema import PipelineSettings


def show_options(params: Params, variants: Sequence[str], columns: Sequence[str]) -> list[str]:
    """Make options that show the changed parameters, and these columns of `variants` or else of all that differ."""
    for variant in variants:
        params.require_known("variant", variant, params.value("variants"), "the command")
    sections = PipelineSettings.model_fields.keys() - {"jobs", "profile"}
    systems = _any_of(variants) if variants else "[^:]+"
    scores = rf"(metrics/[^/]+/{systems}:)?{_any_of(columns)}$"  # DVC names the file only if there are several.
    shown = rf"(Experiment|State|profile)$|{_any_of(sorted(sections))}\.|{scores}"
    return ["--only-changed", "--drop", f"(?!{shown})", *(["--keep", scores] if variants else [])]


def _any_of(names: Sequence[str]) -> str:
    return f"({'|'.join(map(re.escape, names))})"
