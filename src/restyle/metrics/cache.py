"""The cache of what the pretrained judges said. It holds a hash of each question, and none of the user's text."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm import tqdm

from restyle.core.errors import RestyleError
from restyle.core.storage import cache_folder

T = TypeVar("T", bound=Hashable)


def code_digest(*files: Path) -> str:
    """Hash the code for a cache's key, so that no answer outlives the code that gave it."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]


def cached_answers(
    questions: Sequence[T], judge: Callable[[T], object], ask: Callable[[list[T]], Iterable[ArrayLike]], batch: int
) -> dict[T, NDArray[np.float64]]:
    """Return a row of numbers for each question. `judge` gives all else that decides its answer, as JSON.

    `ask` is given only the questions that the cache lacks, in their order, `batch` at a time.
    """
    keys = {each: hashlib.sha256(json.dumps([judge(each), each]).encode()).digest() for each in questions}
    with _open() as database:
        rows = {
            each: database.execute("SELECT row FROM answers WHERE key = ?", [key]).fetchall()
            for each, key in keys.items()
        }
        answers = {each: np.frombuffer(found[0][0]) for each, found in rows.items() if found}
        missing = [each for each in keys if each not in answers]
        with tqdm(total=len(missing), desc="scoring", leave=False, disable=None, delay=1) as bar:
            for start in range(0, len(missing), batch):
                asked = missing[start : start + batch]
                answers |= {each: np.array(row, float) for each, row in zip(asked, ask(asked), strict=True)}
                with database:  # Committed now, so that a killed run keeps what it has done.
                    new = [(keys[each], answers[each].tobytes()) for each in asked]
                    database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", new)
                bar.update(len(asked))
    return answers


@contextmanager
def _open() -> Iterator[sqlite3.Connection]:
    path = cache_folder() / "scores.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=300)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS answers (key PRIMARY KEY, row)")
            yield database
    except sqlite3.DatabaseError as error:
        raise RestyleError(f"{path}: {error}. It is only a cache, and safe to delete.") from None
