"""A large model as a rewriter."""

from pathlib import Path

from restyle.chat.client import Client
from restyle.chat.connection import Connection
from restyle.chat.replies import Fault, vet
from restyle.chat.teacher import KIND, Description, faults, listed, with_private_examples
from restyle.core.terminal import tell
from restyle.rewriting.comparing import changes_between
from restyle.rewriting.edits import Change
from restyle.rewriting.rewriter import Outcome, Rewriter
from restyle.store.model_folder import read_description


def open_teacher(path: Path) -> Rewriter:
    description, client = read_description(path, KIND, Description), Client(Connection.from_environment())
    brief = with_private_examples(path, description.brief)

    def rewrite(sentences: list[str], to: str, _strength: float | None) -> list[Outcome]:
        replies = client.ask([brief.request(sentence, to) for sentence in sentences])
        answers = [vet(*each, opinion=brief.is_opinion(to)) for each in zip(sentences, replies, strict=True)]
        if dropped := faults(answers):
            tell(f"Dropped {dropped.total():,} of the large model's {len(answers):,} replies: {listed(dropped)}.")
        return list(map(outcome, sentences, answers, (reply.text for reply in replies)))

    return Rewriter(
        description.corpus, rewrite, spaced=True, remote=True, opinion=all(map(brief.is_opinion, brief.styles))
    )


def outcome(sentence: str, answer: str | Fault, reply: str = "") -> Outcome:
    """A sentence whose reply was dropped is left as it was. One that came back the same is in the style already."""
    if isinstance(answer, Fault):
        return Outcome([Change(0, len(sentence), reply)] * bool(reply), reason=f"the large model's reply was {answer}")
    if answer.split() == sentence.split():
        return Outcome([], in_style=True)
    return Outcome(changes_between(sentence, answer))
