"""What the tables say about how each variant was trained."""

from collections.abc import Mapping

from restyle.core.params import Params
from restyle.core.schema import Schema
from restyle.methods import method_named


class Variant(Schema):
    method: str
    steps: str
    """Of training. A latent variant has its auto-encoder's, then its classifier's."""
    iterations: str
    """Of decoding, in Ma and Li's notation."""


def describe_variants(params: Params, corpus: str) -> dict[str, Variant]:
    """The variants that the grid lists for a corpus."""
    return {name: _describe(params, corpus, name) for name in params.value(f"grid.corpora.{corpus}")}


def _describe(params: Params, corpus: str, name: str) -> Variant:
    method = method_named(method_name := params.value(f"variants.{name}.method"))
    counts, iterations = method.describe(params.variant(method.settings, name, corpus))
    return Variant(method=method_name, steps=" + ".join(map("{:,}".format, counts)) or "none", iterations=iterations)


def training_note(training_text: str, variants: Mapping[str, Variant]) -> str:
    """The training text and steps, with the variants of equal steps together."""
    by_steps: dict[str, list[str]] = {}
    for name, variant in variants.items():
        by_steps.setdefault(variant.steps, []).append(name)
    steps = "; ".join(f"{count} for {', '.join(names)}" for count, names in by_steps.items())
    return f"Training text: {training_text}." + (f" Steps: {steps}." if steps else "")
