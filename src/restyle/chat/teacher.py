"""A large model that rewrites sentences, and the model folder that describes it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from restyle.chat.brief import Brief
from restyle.chat.client import Client
from restyle.chat.replies import Fault, vet
from restyle.core.schema import Schema
from restyle.store.corpus import CorpusInfo
from restyle.store.model_folder import create_model_folder

KIND = "llm"


class Description(Schema):
    """It names no server, so a folder from a stranger cannot send text anywhere."""

    corpus: CorpusInfo
    brief: Brief


def save_teacher(path: Path, corpus: CorpusInfo, brief: Brief) -> None:
    with create_model_folder(path, KIND, Description(corpus=corpus, brief=brief)):
        pass


def rewrites(client: Client, brief: Brief, asked: Sequence[tuple[str, str]]) -> list[str | Fault]:
    """For each sentence and target style, the rewrite or why the reply was dropped."""
    replies = client.ask([brief.request(sentence, to) for sentence, to in asked])
    return [vet(sentence, reply) for (sentence, _), reply in zip(asked, replies, strict=True)]


def faults(answers: Iterable[str | Fault]) -> Counter[str]:
    return Counter(answer.value for answer in answers if isinstance(answer, Fault))


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {fate}" for fate, count in counts.most_common())
