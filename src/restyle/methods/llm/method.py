"""Its one step writes down what the large model is to be asked."""

from collections.abc import Iterator
from pathlib import Path

from restyle.core.errors import RestyleError, needing
from restyle.methods.llm.prompt import Prompt
from restyle.methods.method import Job, Method, ModelRequest, Step
from restyle.methods.rewriter import Rewriter

DESCRIBE = Step("describe_llm", "restyle.methods.llm.model:describe", group="llm")


def plan(request: ModelRequest) -> Iterator[Job]:
    if request.corpus and not request.settings.model:
        raise RestyleError(f"{request.params.where}: the grid needs {request.variant}, and llm.model names no model.")
    yield request.job(DESCRIBE)


def load(path: Path, _device: str) -> Rewriter:
    with needing("llm"):
        from restyle.methods.llm.model import open_teacher

    return open_teacher(path)


LLM = Method(Prompt, [DESCRIBE], load, plan, describe=lambda _: ([], "O(T)"))
