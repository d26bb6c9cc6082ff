"""A large language model as a rewriter, and the model folder that describes it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.core.model_folder import create_model_folder, read_description, reporting_damage
from restyle.core.params import Schema, parse
from restyle.core.storage import private_folder, private_path, read_json, write_json
from restyle.core.terminal import tell
from restyle.data.corpus import CorpusInfo
from restyle.methods.llm.client import Client
from restyle.methods.llm.connection import Connection
from restyle.methods.llm.prompt import Prompt, PromptExample
from restyle.methods.llm.replies import Fault, check_reply
from restyle.methods.rewriter import Outcome, Rewriter
from restyle.methods.run import Run
from restyle.text.alignment import changes_between
from restyle.text.edits import Change

KIND = "llm"
TEACHER = "teacher"
"""The name of a teacher's folder inside its student's."""
_EXAMPLES = "examples.json"


class Description(Schema):
    """The description of a large model. It names no server, so a stranger's folder cannot send text anywhere."""

    corpus: CorpusInfo
    brief: Prompt


def save_teacher(path: Path, corpus: CorpusInfo, prompt: Prompt) -> None:
    with create_model_folder(path, KIND, Description(corpus=corpus, brief=prompt)):
        pass


def save_private_examples(student: Path, examples: Sequence[PromptExample]) -> None:
    """Keep the examples that a student's teacher was shown beside its model folder, since they are the user's text."""
    write_json(private_folder(student) / _EXAMPLES, [example.model_dump() for example in examples])


def with_private_examples(teacher: Path, prompt: Prompt) -> Prompt:
    """Add the examples that lie beside the student's folder. A folder that was shared without them has none."""
    if teacher.name != TEACHER or not (file := private_path(teacher.resolve().parent) / _EXAMPLES).exists():
        return prompt
    with reporting_damage(file.parent, ValueError, TypeError, file=_EXAMPLES):
        return prompt.model_copy(
            update={"examples": [parse(PromptExample, each, str(file)) for each in read_json(file)]}
        )


def rewrites(client: Client, prompt: Prompt, asked: Sequence[tuple[str, str]]) -> list[str | Fault]:
    """Ask for each sentence in its target style. Return the rewrite, or why the reply was dropped."""
    replies = client.ask([prompt.request(sentence, to) for sentence, to in asked])
    return [
        check_reply(text, reply, opinion=prompt.is_opinion(to))
        for (text, to), reply in zip(asked, replies, strict=True)
    ]


def faults(answers: Iterable[str | Fault]) -> Counter[str]:
    return Counter(answer.value for answer in answers if isinstance(answer, Fault))


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {fate}" for fate, count in counts.most_common())


def read_teacher(path: Path) -> Description:
    description = read_description(path, KIND, Description)
    return description.model_copy(update={"brief": with_private_examples(path, description.brief)})


def open_teacher(path: Path) -> Rewriter:
    prompt = (description := read_teacher(path)).brief
    rewriter = remote_rewriter(description.corpus, lambda _: prompt)
    return rewriter._replace(opinion=all(map(prompt.is_opinion, prompt.styles)))


def remote_rewriter(corpus: CorpusInfo, prompt_for: Callable[[str], Prompt]) -> Rewriter:
    """Return a rewriter that asks for each style with that style's prompt, all within one set of limits."""
    client = None

    def connect(**given: object) -> None:
        nonlocal client
        client = Client(Connection.from_environment(**given))

    def rewrite(sentences: list[str], to: str, _strength: float | None) -> list[Outcome]:
        nonlocal client
        client, prompt = client or Client(Connection.from_environment()), prompt_for(to)
        replies = client.ask([prompt.request(sentence, to) for sentence in sentences])
        answers = [check_reply(*each, opinion=prompt.is_opinion(to)) for each in zip(sentences, replies, strict=True)]
        if dropped := faults(answers):
            tell(f"Dropped {dropped.total():,} of the large model's {len(answers):,} replies: {listed(dropped)}.")
        if Fault.CUT_OFF in dropped:
            tell(f"A reply may have {prompt.reply_tokens:,} tokens. With --llm, --reply-tokens allows more.")
        return list(map(outcome, sentences, answers, (reply.text for reply in replies)))

    return Rewriter(corpus, rewrite, spaced=True, connect=connect)


def outcome(sentence: str, answer: str | Fault, reply: str = "") -> Outcome:
    """Turn an answer into an outcome. A dropped reply changes nothing, and an echo means already in style."""
    if isinstance(answer, Fault):
        return Outcome([Change(0, len(sentence), reply)] * bool(reply), reason=f"the large model's reply was {answer}")
    if answer.split() == sentence.split():
        return Outcome([], in_style=True)
    return Outcome(changes_between(sentence, answer))


def describe(run: Run) -> None:
    """Write the model folder."""
    prompt, info = run.settings(Prompt), run.tokens.info
    if not prompt.model:
        raise RestyleError(f"{run.variant} needs a large model. Name it as llm.model in the parameters.")
    save_teacher(run.model, info, prompt.describing(info.styles))
