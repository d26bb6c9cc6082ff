"""`restyle.load_llm`: a large language model behind a server, which writes any style that is described to it."""

from pathlib import Path
from typing import Any

from restyle.api.model import Model
from restyle.core.errors import RestyleError
from restyle.data.corpus import CorpusInfo
from restyle.methods.llm.model import read_teacher, remote_rewriter
from restyle.methods.llm.prompt import BUILT_IN, REPLY_TOKENS, Prompt
from restyle.text.tokens import Tokenizer


def load_llm(
    name: str,
    server: str | None = None,
    *,
    max_requests: int | None = None,
    max_tokens: int | None = None,
    reply_tokens: int = REPLY_TOKENS,
) -> "LargeModel":
    """Return the model that `server` knows by `name`. Its `transfer` and `rewrite` take a style in words as `to`.

    The server and the limits default to the environment's, and the limits hold for all the model's calls together.
    A reply that needs more than `reply_tokens`, its reasoning included, is dropped.
    """
    if not name.strip():
        raise RestyleError("The large model's name is blank. Give the name by which its server knows it.")
    if reply_tokens < 1:
        raise RestyleError(f"reply_tokens is {reply_tokens}, and must be 1 or more.")
    connection = {"server": server, "max_requests": max_requests, "max_tokens": max_tokens}
    return LargeModel(Prompt(model=name, reply_tokens=reply_tokens), connection)


class LargeModel(Model):
    """A model whose `styles` are only those that need no description. A copy of it counts its requests anew."""

    def __init__(self, prompt: Prompt, connection: dict[str, Any]) -> None:
        corpus = CorpusInfo(styles=list(BUILT_IN | prompt.styles), tokenizer=Tokenizer(), training_text="none")
        super().__init__(remote_rewriter(corpus, lambda style: prompt.describing([style])))
        self._prompt, self._connection = prompt, connection
        self.connect(**connection)

    def __reduce__(self) -> tuple[Any, ...]:
        return LargeModel, (self._prompt, self._connection)

    def in_place_of(self, teacher: Path) -> "LargeModel":
        """Return this model, told of the styles and the examples that the teacher in that folder was."""
        known = read_teacher(teacher).brief
        prompt = self._prompt.model_copy(update={"styles": known.styles, "examples": known.examples})
        return LargeModel(prompt, self._connection)

    @property
    def choices(self) -> None:
        return None

    def _is_opinion(self, style: str) -> bool:
        return self._prompt.describing([style]).is_opinion(style)
