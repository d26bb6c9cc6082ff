"""Llama 3's released rewrites of ParaDetox (Moskovskiy et al. 2024), as a teacher's replies."""

import random
from pathlib import Path
from typing import NamedTuple

from restyle.chat.replies import Reply
from restyle.corpora.catalogue import fetch_corpus
from restyle.corpora.paradetox import llama_outputs, read_paradetox
from restyle.corpora.prepare import held_out, is_held_out
from restyle.corpora.settings import ParadetoxData
from restyle.store.corpus import CorpusInfo
from restyle.store.pairs import Pair


class Released(NamedTuple):
    """Each list has sources and their replies, as typed."""

    info: CorpusInfo
    train: list[tuple[str, Reply]]
    """In a random order, and without any dev or test text."""
    test: list[tuple[str, Reply]]


def read_released(folder: Path, settings: ParadetoxData) -> Released:
    """Split as the grid splits the corpus. The files are fetched to `folder` if they are not there."""
    if not folder.exists():
        fetch_corpus(settings, folder)
    raw = read_paradetox(folder, settings)
    # Where a text has both kinds of quotation mark, the released file has a backslash before each apostrophe.
    outputs = {source: text.replace("\\'", "'") for source, text in llama_outputs(folder).items()}
    typed, barred = raw.typed or raw, held_out(raw.dev + raw.test, raw.info)
    sources = dict.fromkeys(pair.source for pair in raw.pairs)
    train = [text for text in sources if not is_held_out(Pair(text, outputs[text], "", ""), barred, raw.info)]
    random.Random(settings.seed).shuffle(train)
    splits = train, [each.source for each in typed.test]
    return Released(raw.info, *([(text, Reply(outputs[text])) for text in split] for split in splits))
