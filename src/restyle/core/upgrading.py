"""Reading the settings of a release that fine-tuned the whole of a BART, by the method `seq2seq` or `compact`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from restyle.core.params import read_yaml

_SMALL = {"model": "google/flan-t5-small", "revision": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab"}
_MEDIUM = {"model": "google/flan-t5-base", "revision": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"}
_LARGE = {"model": "google/flan-t5-large", "revision": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a"}
_SUCCESSORS = {None: _SMALL, "facebook/bart-base": _LARGE}
_RETIRED = {
    "": ("back_translation", "size", "frozen_layers"),
    "base": ("frozen",),
    "decoding": ("likelihood", "widest", "rounds"),
}
_ADAPTERS_RATE = 0.001


def read_params(path: Path = Path("params.yaml")) -> Any:
    """Read a file of parameters, which may be an earlier release's."""
    upgrade(values := read_yaml(path))
    return values


def upgrade(values: Any) -> list[str]:
    """Change the values of a params.yaml, or of a part of one, in place. Return a line for each that was replaced."""
    if not isinstance(values, dict):
        return []
    whole_network = "back_translation" in _part(values, "seq2seq")
    changes = [f"{key}: {value} is gone" for key, value in _compact_as_seq2seq(values)]
    for key, own in _generator_settings(values):
        for section, names in _RETIRED.items():
            part = _part(own, section) if section else own
            place = f"{key}.{section}".rstrip(".")
            changes += [f"{place}.{name}: {part.pop(name)} is gone" for name in names if name in part]
        if isinstance(strength := (decoding := _part(own, "decoding")).get("strength"), int | float):
            decoding["min_confidence"] = round(1 - decoding.pop("strength"), 6)
            changes.append(f"{key}.decoding.strength: {strength} is now min_confidence: {decoding['min_confidence']}")
        if (old := _part(own, "base").get("model", "")) in tuple(_SUCCESSORS):
            own["base"].update(_SUCCESSORS[old])
            changes.append(f"{key}.base: {old or 'the tiny network'} is now {own['base']['model']}")
        if whole_network and (rate := _part(own, "train").get("learning_rate", _ADAPTERS_RATE)) != _ADAPTERS_RATE:
            own["train"]["learning_rate"] = _ADAPTERS_RATE
            changes.append(f"{key}.train.learning_rate: {rate} is now {_ADAPTERS_RATE}, which suits an adapter")
    return changes


def _part(values: Any, key: str) -> dict[str, Any]:
    """Return a section, or nothing where it is no section. Validation will name that fault."""
    part = values.get(key) if isinstance(values, dict) else None
    return part if isinstance(part, dict) else {}


def _compact_as_seq2seq(values: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Give each variant of `compact` that method's schedule. Yield the keys and values that nothing takes over."""
    section = _part(values, "compact")
    if section and "variants" not in values:  # It is a file of changes, and they are for the packaged variant.
        values["variants"] = {"compact": {"method": "compact"}}
    for own in _part(values, "variants").values():
        if isinstance(own, dict) and own.get("method") == "compact":
            own["method"], own["base"] = "seq2seq", dict(_MEDIUM)
            own.update({key: section[key] for key in {"epochs"} & section.keys() - own.keys()})
            own.update(
                {key: {**_part(section, key), **_part(own, key)} for key in ("train", "decoding") if key in section}
            )
    if "compact" in values:
        yield from ((f"compact.{key}", section[key]) for key in ("base", "size", "frozen_layers") if key in section)
        del values["compact"]
    for name, corpus in _part(values, "corpora").items():
        if isinstance(corpus, dict) and (own := corpus.pop("compact", None)):
            yield f"corpora.{name}.compact", own


def _generator_settings(values: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    yield "seq2seq", _part(values, "seq2seq")
    for name, corpus in _part(values, "corpora").items():
        yield f"corpora.{name}.seq2seq", _part(corpus, "seq2seq")
    for name, own in _part(values, "variants").items():
        if isinstance(own, dict) and own.get("method", "seq2seq" * str(name).startswith("pretrained")) == "seq2seq":
            yield f"variants.{name}", own
            for corpus in (corpora := _part(own, "corpora")):
                yield f"variants.{name}.corpora.{corpus}", _part(corpora, corpus)
