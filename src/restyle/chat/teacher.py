"""A large model that rewrites sentences, and the model folder that describes it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from restyle.chat.brief import Brief, Shown
from restyle.chat.client import Client
from restyle.chat.replies import Fault, vet
from restyle.core.schema import Schema, parse
from restyle.store.atomic import read_json, write_json
from restyle.store.corpus import CorpusInfo
from restyle.store.model_folder import create_model_folder, reading
from restyle.store.private import private_folder, private_path

KIND = "llm"
TEACHER = "teacher"
"""The name of a teacher's folder inside its student's."""
_EXAMPLES = "examples.json"


class Description(Schema):
    """It names no server, so a folder from a stranger cannot send text anywhere."""

    corpus: CorpusInfo
    brief: Brief


def save_teacher(path: Path, corpus: CorpusInfo, brief: Brief) -> None:
    with create_model_folder(path, KIND, Description(corpus=corpus, brief=brief)):
        pass


def save_private_examples(student: Path, examples: Sequence[Shown]) -> None:
    """Keep the examples that a student's teacher was shown beside its model folder, since they are the user's text."""
    write_json(private_folder(student) / _EXAMPLES, [example.model_dump() for example in examples])


def with_private_examples(teacher: Path, brief: Brief) -> Brief:
    """The teacher lies inside its student's folder. Where that was shared without the examples, it is shown none."""
    if teacher.name != TEACHER or not (file := private_path(teacher.resolve().parent) / _EXAMPLES).exists():
        return brief
    with reading(file.parent, ValueError, TypeError, file=_EXAMPLES):
        return brief.model_copy(update={"examples": [parse(Shown, each, str(file)) for each in read_json(file)]})


def rewrites(client: Client, brief: Brief, asked: Sequence[tuple[str, str]]) -> list[str | Fault]:
    """For each sentence and target style, the rewrite or why the reply was dropped."""
    replies = client.ask([brief.request(sentence, to) for sentence, to in asked])
    return [vet(text, reply, opinion=brief.is_opinion(to)) for (text, to), reply in zip(asked, replies, strict=True)]


def faults(answers: Iterable[str | Fault]) -> Counter[str]:
    return Counter(answer.value for answer in answers if isinstance(answer, Fault))


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {fate}" for fate, count in counts.most_common())
