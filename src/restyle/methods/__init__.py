"""The table of methods. The rest of the code finds a method here, and names none."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from restyle.methods.method import Method

METHODS = {
    "nar": "restyle.methods.nar.method:NAR",
    "search": "restyle.methods.edit.method:SEARCH",
    "edit": "restyle.methods.edit.method:EDIT",
    "latent": "restyle.methods.latent.method:LATENT",
    "seq2seq": "restyle.methods.seq2seq.method:SEQ2SEQ",
    "llm": "restyle.methods.llm.method:LLM",
    "redecode": "restyle.methods.nar.method:REDECODE",
}
"""A method goes by the name of its section in params.yaml."""
KINDS = METHODS | {
    "edit-search": METHODS["search"],
    "adapter": METHODS["seq2seq"],
    "seq2seq": "restyle.methods.earlier.seq2seq:SEQ2SEQ",
    "compact": "restyle.methods.earlier.compact:COMPACT",
}
"""What opens each `kind` of model folder that rewrites. Unless it is listed here, a kind has its method's name."""


def method_named(name: str) -> "Method":
    return resolve_name(METHODS[name])


def method_of_kind(kind: str) -> "Method | None":
    """Find the method of a kind of model, or None for a model that does not rewrite text, such as a classifier."""
    place = KINDS.get(kind)
    return resolve_name(place) if place else None
