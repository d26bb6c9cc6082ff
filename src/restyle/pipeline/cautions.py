"""Finding a variant that trains with a model which also judges it. `restyle check` warns of that."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from restyle.methods import method_named
from restyle.metrics.quality.models import JUDGES
from restyle.pipeline.planning import plan
from restyle.pipeline.schema import PipelineSettings

KNOWN_OVERLAP = ("all-minilm-l6-v2", "retrieval.embedding.model")
"""The one judge that training also uses, as docs/metrics.md says."""


def _leaves(value: Any, key: str = "") -> dict[str, Any]:
    if not isinstance(value, dict | list):
        return {key[1:]: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: leaf for part, inner in parts for name, leaf in _leaves(inner, f"{key}.{part}").items()}


def _model_name(text: Any) -> str:
    """Return the name without its publisher or folder, since a copy is the same model."""
    return PurePath(str(text)).name.lower()


def judge_names(settings: PipelineSettings) -> set[str]:
    judges = _leaves(
        [settings.pretrained.model_dump(), *(entry.model_dump()["outside"] for entry in settings.corpora.values())]
    )
    names = [value for key, value in judges.items() if key.endswith(".model")]
    return set(map(_model_name, [*names, *(judge.model for judge in JUDGES)]))


def cautions(settings: PipelineSettings) -> Iterator[str]:
    params, judges = settings.params, judge_names(settings)
    for corpus, variants in settings.active_corpora().items():
        jobs = [job for variant in variants for job in plan(params, variant, 0, corpus)]
        for variant in sorted({job.values["variant"] for job in jobs if "variant" in job.values}):
            own = params.value(f"variants.{variant}")
            now = _leaves(params.variant(method_named(own["method"]).settings, variant, corpus).model_dump())
            for name, value in now.items():
                if _model_name(value) in judges and (_model_name(value), name) != KNOWN_OVERLAP:
                    yield f"{variant} trains with {value} ({name}), which also judges it. Its scores will flatter it."
