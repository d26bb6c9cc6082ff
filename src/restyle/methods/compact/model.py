"""What a compact model's folder says of it."""

from restyle.core.params import Schema
from restyle.data.corpus import CorpusInfo
from restyle.methods.decoding import Decoding

KIND = "compact"
NO_STYLE = "(no style)"
"""A label that is not a style."""


class Description(Schema):
    corpus: CorpusInfo
    labels: list[str]
    """What the network tells apart: the styles that it writes, and any others."""
    decoding: Decoding
