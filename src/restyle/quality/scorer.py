"""The four scores of each rewrite, from judges that run only for what the cache lacks."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from restyle.core.errors import RestyleError
from restyle.quality import heads, meaning, styles
from restyle.quality.evidence import Evidence, Rewrite, Witnesses
from restyle.quality.fluency import fluency
from restyle.quality.models import READER, SIMILARITY, TOXICITY
from restyle.quality.network import digest
from restyle.quality.styles import NEUTRAL, SENTIMENTS, STYLES, LearntStyle
from restyle.store.private import cache_folder

VERSION = 1
"""Raise it with any change that moves a score. It is in the signatures."""
_CHUNK = 64


class Quality(NamedTuple):
    """From 0 to 100. Without a target style, there is no `style` and no `overall`."""

    style: float | None
    meaning: float
    fluency: float
    overall: float | None


class Scorer:
    """`examples` are texts by style. A style among them is judged by them, unless it is named in `built_in`."""

    def __init__(self, examples: Mapping[str, Sequence[str]] | None = None, built_in: Sequence[str] = ()) -> None:
        self.examples, self.folder = examples or {}, cache_folder()
        self.styles, self._built_in = list(dict.fromkeys([*STYLES, *self.examples])), built_in
        self.learnt: dict[str, LearntStyle] = {}
        self._witnesses = Witnesses(self.folder, self.learnt)

    def score(self, rewrites: Sequence[Rewrite], *, progress: bool = True) -> list[Quality]:
        """The bar shows only on a terminal."""
        for to in {rewrite.to for rewrite in rewrites if rewrite.to} - {*self.learnt, *self._built_in}:
            if to in self.examples:
                self.learnt[to] = styles.learn_style(self._witnesses.reader, self.examples, to)
            elif to not in STYLES:
                raise RestyleError(
                    f"Unknown style '{to}'. Choose one of: {', '.join(self.styles)}. "
                    "For another, give labelled examples of it with --examples."
                )
        path = self.folder / "scores.sqlite"
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(path, timeout=300)) as database:
                found = self._evidence(database, rewrites, progress)
        except sqlite3.DatabaseError as error:
            raise RestyleError(f"{path}: {error}. It is only a cache, and safe to delete.") from None
        return [self._weigh(rewrite.to, found[rewrite]) for rewrite in rewrites]

    def signatures(self, targets: Sequence[str | None]) -> dict[str, str]:
        """How each column was computed, once `score` has met these target styles."""
        common, names = f"v{VERSION}|heads:{digest(heads.FILE)}", sorted({to for to in targets if to})
        judges = sorted({self._style_judge(to) for to in names})
        signatures = {
            "style": f"{common}|{'+'.join(judges)}",
            "meaning": f"{common}|{READER}+{SIMILARITY}|to:{'+'.join(names) or 'none'}",
            "fluency": f"{common}|{READER}",
            "overall": "style*meaning*fluency|mean:sentence",
        }
        return signatures if names else {column: signatures[column] for column in ("meaning", "fluency")}

    def _style_judge(self, to: str) -> str:
        if to in self.learnt:
            return f"{READER}|examples:{hashlib.sha256(self.learnt[to].head.tobytes()).hexdigest()[:8]}"
        return str(TOXICITY if to == NEUTRAL else READER)

    def _evidence(
        self, database: sqlite3.Connection, rewrites: Sequence[Rewrite], progress: bool
    ) -> dict[Rewrite, Evidence]:
        """The cache holds a hash of each rewrite, and none of the user's text."""
        database.execute("CREATE TABLE IF NOT EXISTS evidence (key PRIMARY KEY, row)")
        code = digest(*sorted(heads.FILE.parent.glob("*.py")))
        judges = {to: [self.signatures([to]), code] for to in {rewrite.to for rewrite in rewrites}}
        keys = {each: hashlib.sha256(json.dumps([judges[each.to], each]).encode()).digest() for each in rewrites}
        found = {
            rewrite: Evidence(*np.frombuffer(row).tolist())
            for rewrite, key in keys.items()
            for (row,) in database.execute("SELECT row FROM evidence WHERE key = ?", (key,)).fetchall()
        }
        # Side by side, one source's rewrites share its reading.
        missing = sorted(keys.keys() - found.keys(), key=lambda each: (each.source, each.output))
        hidden = None if progress and missing else True
        with tqdm(total=len(missing), desc="scoring", unit="sentence", leave=False, disable=hidden) as bar:
            for start in range(0, len(missing), _CHUNK):
                chunk = missing[start : start + _CHUNK]
                found |= zip(chunk, self._witnesses.examine(chunk), strict=True)
                rows = [(keys[rewrite], np.array(found[rewrite], dtype=float).tobytes()) for rewrite in chunk]
                with database:  # Committed now, so that a killed run keeps what it has done.
                    database.executemany("INSERT OR IGNORE INTO evidence VALUES (?, ?)", rows)
                bar.update(len(chunk))
        return found

    def _weigh(self, to: str | None, seen: Evidence) -> Quality:
        kept = seen.has_words * meaning.meaning(seen.similarity, seen.alignment, seen.facts)
        fluent = seen.has_words * fluency(seen.source_fault, seen.output_fault)
        if to is None:
            return Quality(None, 100 * kept, 100 * fluent, None)
        if to in self.learnt or to in styles.REGISTERS:
            style = styles.register_style(seen.source_style, seen.output_style)
        elif to in SENTIMENTS:
            style = styles.sentiment_style(seen.source_style, seen.output_style, seen.leftover)
        else:
            style = styles.neutral_style(-seen.output_style)
        style *= seen.has_words
        return Quality(100 * style, 100 * kept, 100 * fluent, 100 * style * kept * fluent)
