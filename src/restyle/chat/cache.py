"""Every reply that was ever paid for."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from restyle.chat.brief import Request
from restyle.chat.connection import PREFIX
from restyle.chat.replies import Reply
from restyle.core.errors import RestyleError


class Cache:
    """It holds users' text and cannot be made again for nothing, so its default place is not the cache folder."""

    def __init__(self, path: Path | None) -> None:
        path = (path or user_data_path("restyle") / "replies.sqlite").expanduser()
        self.path = path / "replies.sqlite" if path.is_dir() else path

    def find(self, requests: Iterable[Request]) -> dict[str, Reply]:
        """By digest. A reply that was cut off does not answer a request that allows a longer one."""
        query = (
            "SELECT text, finish, prompt_tokens, reply_tokens FROM replies "
            "WHERE digest = ? AND (finish != 'length' OR allowed >= ?)"
        )
        with self._open() as database:
            rows = ((each.digest, database.execute(query, (each.digest, each.reply_tokens))) for each in requests)
            return {digest: Reply(*row) for digest, found in rows for row in found}

    def add(self, request: Request, reply: Reply) -> None:
        with self._open() as database, database:
            row = (request.digest, request.reply_tokens, *reply)
            database.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?, ?, ?)", row)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(0o600)
        try:
            with closing(sqlite3.connect(self.path, timeout=300)) as database:
                columns = "digest PRIMARY KEY, allowed, text, finish, prompt_tokens, reply_tokens"
                database.execute(f"CREATE TABLE IF NOT EXISTS replies ({columns})")
                yield database
        except sqlite3.DatabaseError as error:
            advice = f"Make room for it, or name another file as {PREFIX}CACHE"
            raise RestyleError(f"Cannot use the cache of replies, {self.path}: {error}. {advice}.") from None
