"""Opening a model folder of any method. A method is imported when a model needs it."""

from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.core.extras import needing_pipeline
from restyle.methods import method_of_kind
from restyle.rewriting.rewriter import Outcome as Outcome
from restyle.rewriting.rewriter import Rewriter
from restyle.steps.method import Method
from restyle.store.model_folder import model_kind


def method_of(path: Path) -> Method:
    if not (method := method_of_kind(kind := model_kind(path))):
        raise RestyleError(f"{path} holds a '{kind}' model, which does not rewrite text.")
    return method


def open_rewriter(path: Path, device: str = "cpu") -> Rewriter:
    with needing_pipeline():
        return method_of(path).load(path, device)
