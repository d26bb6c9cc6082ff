"""All that a new method needs from the rest of restyle. docs/architecture.md has an example."""

from restyle.core.model_folder import create_model_folder, read_description
from restyle.core.params import Schema
from restyle.data.corpus import CorpusInfo
from restyle.methods.method import Method, Step
from restyle.methods.rewriter import Outcome, Rewriter
from restyle.methods.run import Run
from restyle.text.edits import Change

__all__ = [
    "Change",
    "CorpusInfo",
    "Method",
    "Outcome",
    "Rewriter",
    "Run",
    "Schema",
    "Step",
    "create_model_folder",
    "read_description",
]
