"""A cache of what a pretrained model said about each sentence."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

Rows = NDArray[np.float32]
_CHUNK = 256


def cached_rows(
    cache: Path | None,
    model: str,
    texts: Sequence[str],
    compute: Callable[[list[str]], Rows],
    *,
    alphabetical: bool = False,
) -> Rows:
    """One row of numbers for each text. `compute` sees only new texts, each once, and by default shortest first."""
    if cache:
        cache.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache or ":memory:", timeout=300)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS rows (model, text, row, PRIMARY KEY (model, text))")

        def look_up(text: str) -> bytes | None:
            found = database.execute("SELECT row FROM rows WHERE model = ? AND text = ?", (model, text)).fetchall()
            return found[0][0] if found else None

        missing = sorted(
            {text for text in texts if look_up(text) is None}, key=lambda text: (0 if alphabetical else len(text), text)
        )
        for start in tqdm(range(0, len(missing), _CHUNK), desc=model.partition("@")[0], leave=False, disable=None):
            chunk = missing[start : start + _CHUNK]
            rows = [
                (model, text, row.tobytes()) for text, row in zip(chunk, compute(chunk).astype(np.float32), strict=True)
            ]
            with database:  # Committed now, so that a killed run keeps what it has done.
                database.executemany("INSERT OR IGNORE INTO rows VALUES (?, ?, ?)", rows)
        return np.stack([np.frombuffer(look_up(text) or b"", dtype=np.float32) for text in texts])
