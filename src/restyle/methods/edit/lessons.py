"""What the tagger learns from: the teacher's edits, checked by the guide, and sentences to leave alone."""

import json
import random
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from restyle.core.storage import read_stored_lines, write_lines
from restyle.data.corpus import Corpus, Pair
from restyle.methods.edit.settings import LessonSettings
from restyle.methods.edit.teacher import search_all
from restyle.methods.rewriter import Status
from restyle.methods.run import NOT_RESUMABLE, ResumableWork
from restyle.nn.classifier import Classifier
from restyle.text.edits import Edit, rewrite
from restyle.text.units import is_plain_word, split_units

_SENTENCES_PER_CHECKPOINT = 50_000
"""Every worker loads the teacher again after each checkpoint."""


class Lesson(NamedTuple):
    words: list[str]
    to: str
    status: Status
    edits: list[Edit]
    """With the status NOT_TRANSFERRED, these are an attempt that did not convince the guide."""


def make_lessons(
    corpus: Corpus,
    teacher: Path,
    guide: Classifier,
    settings: LessonSettings,
    seed: int,
    saved: ResumableWork = NOT_RESUMABLE,
) -> list[Lesson]:
    """Ask for a sample of each style's sentences in another style, and for half as many in the style that they have."""
    rng, styles, tokenizer = random.Random(seed), corpus.info.styles, corpus.info.tokenizer
    requests, lessons = [], []
    for style in styles:
        lines, others = list(dict.fromkeys(corpus.train[style])), [to for to in styles if to != style]
        count = min(settings.sentences, len(lines))
        requests += [(line, rng.choice(others)) for line in rng.sample(lines, count)]
        for line in rng.sample(lines, min(settings.sentences // 2 + 1, len(lines))):
            lessons.append(Lesson([unit.word for unit in split_units(line, tokenizer)], style, Status.IN_STYLE, []))

    parts = (
        requests[first : first + _SENTENCES_PER_CHECKPOINT]
        for first in range(0, len(requests), _SENTENCES_PER_CHECKPOINT)
    )
    found = [_edits(row) for part in parts for row in saved.values(part, partial(search_all, teacher, part))]
    sentences = [split_units(line, tokenizer) for line, _ in requests]
    outputs = [rewrite(line, units, edits) for (line, _), units, edits in zip(requests, sentences, found, strict=True)]
    for (_, to), units, edits, verdict in zip(requests, sentences, found, guide.probabilities(outputs), strict=True):
        turned = edits and verdict[styles.index(to)] >= settings.agreement
        lessons.append(
            Lesson([unit.word for unit in units], to, Status.CHANGED if turned else Status.NOT_TRANSFERRED, edits)
        )
    return lessons


def lessons_from_pairs(corpus: Corpus, pairs: Sequence[Pair], settings: LessonSettings, seed: int) -> list[Lesson]:
    """Turn each pair into the edits of plain words between its sides. Its target is also a sentence to leave."""
    tokenizer, lessons = corpus.info.tokenizer, []
    for pair in random.Random(seed).sample(pairs, min(len(pairs), settings.sentences * len(corpus.train))):
        old, new = ([unit.word for unit in split_units(text, tokenizer)] for text in pair[:2])
        edits = [
            Edit(min(start, len(old) - 1), start, end, tuple(new[first:last]))
            for kind, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            if kind != "equal" and all(map(is_plain_word, old[start:end] + new[first:last]))
        ]
        lessons.append(Lesson(old, pair.to, Status.CHANGED if edits else Status.NOT_TRANSFERRED, edits))
        if edits:
            lessons.append(Lesson(new, pair.to, Status.IN_STYLE, []))
    return lessons


def save_lessons(lessons: Sequence[Lesson], folder: Path) -> None:
    write_lines(folder / "lessons.jsonl", (json.dumps(lesson, ensure_ascii=False) for lesson in lessons))


def load_lessons(folder: Path) -> list[Lesson]:
    return [
        Lesson(words, to, Status(status), _edits(edits))
        for words, to, status, edits in map(json.loads, read_stored_lines(folder / "lessons.jsonl"))
    ]


def _edits(stored: list[Any]) -> list[Edit]:
    return [Edit(site, start, end, tuple(new)) for site, start, end, new in stored]
