"""Its one step writes down what the large model is to be asked."""

from collections.abc import Iterator
from pathlib import Path

from restyle.chat.brief import Brief
from restyle.core.errors import RestyleError
from restyle.core.extras import needing_llm
from restyle.rewriting.rewriter import Rewriter
from restyle.steps.method import Job, Method, Order, Step

DESCRIBE = Step("describe_llm", "restyle.methods.llm.steps:describe", group="llm")


def plan(order: Order) -> Iterator[Job]:
    if order.corpus and not order.settings.model:
        raise RestyleError(f"{order.params.where}: the grid needs {order.variant}, and llm.model names no model.")
    yield order.job(DESCRIBE)


def load(path: Path, _device: str) -> Rewriter:
    with needing_llm():
        from restyle.methods.llm.model import open_teacher

    return open_teacher(path)


LLM = Method(Brief, [DESCRIBE], load, plan, describe=lambda _: ([], "O(T)"))
