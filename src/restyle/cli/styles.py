"""restyle styles."""

from pathlib import Path
from typing import Annotated

from typer import Option

from restyle.core.terminal import printable

_SOURCES = {
    "negative": "The room was spotless and the staff were friendly.",
    "positive": "The battery is awful, and I would not buy it again.",
    "formal": "im gonna be late for the meeting",
    "informal": "I am afraid that we will not be able to attend.",
    "neutral": "Who wrote this damn code?",
}


def styles(
    model: Annotated[
        Path | None, Option(metavar="DIR", help="A model folder, or fast, instead of the default.")
    ] = None,
) -> None:
    """List the styles that a model writes, with an example of each bundled one."""
    from restyle.api.model import NAMED, load, model_folder

    loaded, bundled = load(model), model_folder(model) in NAMED.values()
    for style in loaded.styles:
        print(printable(style))
        if bundled:
            [best] = loaded.rewrite(_SOURCES[style], style)
            print(f"    {best.source}\n  → {best.output}  (confidence {best.confidence or 0:.2f})")
