"""A large model as a rewriter."""

from pathlib import Path

from restyle.chat.client import Client
from restyle.chat.connection import Connection
from restyle.chat.replies import Fault
from restyle.chat.teacher import KIND, Description, faults, listed, rewrites
from restyle.core.terminal import tell
from restyle.rewriting.comparing import changes_between
from restyle.rewriting.rewriter import Outcome, Rewriter
from restyle.store.model_folder import read_description


def open_teacher(path: Path) -> Rewriter:
    description, client = read_description(path, KIND, Description), Client(Connection.from_environment())

    def rewrite(sentences: list[str], to: str, _strength: float | None) -> list[Outcome]:
        answers = rewrites(client, description.brief, [(sentence, to) for sentence in sentences])
        if dropped := faults(answers):
            tell(f"Dropped {dropped.total():,} of the large model's {len(answers):,} replies: {listed(dropped)}.")
        return list(map(outcome, sentences, answers))

    return Rewriter(description.corpus, rewrite, spaced=True, remote=True)


def outcome(sentence: str, answer: str | Fault) -> Outcome:
    """A sentence whose reply was dropped is left as it was. One that came back the same is in the style already."""
    if isinstance(answer, Fault):
        return Outcome([])
    if answer.split() == sentence.split():
        return Outcome([], in_style=True)
    return Outcome(changes_between(sentence, answer))
