"""Running the teacher on every core that the process is given."""

import os
from collections.abc import Sequence
from pathlib import Path

import joblib
from tqdm import tqdm

from restyle.core.processes import end_with_parent
from restyle.methods.edit.teacher import Teacher
from restyle.rewriting.edits import Edit, rewrite
from restyle.rewriting.units import split_units
from restyle.store.corpus import CorpusInfo

_WORTH_A_WORKER = 2000
"""Sentences. Fewer are searched in less time than a worker takes to load the teacher."""


def search_all(teacher: Path, requests: Sequence[tuple[str, str]]) -> list[list[Edit]]:
    """The edits for each (text, target style). They do not depend on the number of cores."""
    workers = max(1, min(joblib.cpu_count(), len(requests) // _WORTH_A_WORKER))
    jobs = (joblib.delayed(_search)(teacher, requests[n::workers], quiet=n > 0) for n in range(workers))
    shares = joblib.Parallel(n_jobs=workers, initializer=end_with_parent, initargs=(os.getpid(),))(jobs)
    return [shares[row % workers][row // workers] for row in range(len(requests))]


def transfer_all(teacher: Path, corpus: CorpusInfo, texts: Sequence[str], to: str) -> list[str]:
    """As `Teacher.transfer`."""
    found = search_all(teacher, [(text, to) for text in texts])
    return [rewrite(text, split_units(text, corpus.tokenizer), edits) for text, edits in zip(texts, found, strict=True)]


def _search(path: Path, requests: Sequence[tuple[str, str]], *, quiet: bool) -> list[list[Edit]]:
    teacher = Teacher(path)
    progress = tqdm(requests, desc="search", disable=quiet, mininterval=10, leave=False)
    return [teacher.edits(split_units(text, teacher.corpus.tokenizer), to) for text, to in progress]
