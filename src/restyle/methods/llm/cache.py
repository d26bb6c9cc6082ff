"""Every reply that was ever paid for."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from restyle.core.errors import RestyleError
from restyle.methods.llm.connection import PREFIX
from restyle.methods.llm.prompt import Request
from restyle.methods.llm.replies import BROKEN_OFF, Reply

_UNKNOWN = ""
"""The server of a reply from version 1 of the file, which recorded none. The first server to be asked claims it."""


def _prepare(database: sqlite3.Connection) -> None:
    """Make the table `answers`, and move into it what version 1 kept in the table `replies`."""
    rest = "allowed, text, finish, prompt_tokens, reply_tokens"
    database.execute(f"CREATE TABLE IF NOT EXISTS answers (digest, server, {rest}, PRIMARY KEY (digest, server))")
    old = "SELECT 1 FROM sqlite_master WHERE name = 'replies'"
    if database.execute(old).fetchone():
        with database:
            database.execute("BEGIN IMMEDIATE")
            if database.execute(old).fetchone():  # Another process may have come first.
                database.execute(f"INSERT OR IGNORE INTO answers SELECT digest, ?, {rest} FROM replies", [_UNKNOWN])
                database.execute("DROP TABLE replies")


class ReplyCache:
    """A store of replies. It holds users' text and costs money to make again, so it is not in the cache folder."""

    def __init__(self, path: Path | None, server: str | None) -> None:
        path = (path or user_data_path("restyle") / "replies.sqlite").expanduser()
        self.path = path / "replies.sqlite" if path.is_dir() else path
        self._server = server and hashlib.sha256(server.encode()).hexdigest()[:16]  # An address is never saved.

    def find(self, requests: Iterable[Request]) -> dict[str, Reply]:
        """Find replies, keyed by digest. One that was cut off does not answer a request that allows a longer one.

        Two servers may give one name to different models, so only this server's replies count. With no server named,
        a reply counts if just one server gave it.
        """
        query = (
            "SELECT server, text, finish, prompt_tokens, reply_tokens FROM answers "
            "WHERE digest = ? AND (finish != 'length' OR allowed >= ?)"
        )
        replies = dict[str, Reply]()
        with self._open() as database, database:
            for request in requests:
                rows = database.execute(query, (digest := request.digest, request.reply_tokens))
                found = {server: reply for server, *row in rows if (reply := Reply(*row)).finish not in BROKEN_OFF}
                if self._server and list(found) == [_UNKNOWN]:
                    claim = "UPDATE OR REPLACE answers SET server = ? WHERE digest = ? AND server = ?"
                    database.execute(claim, (self._server, digest, _UNKNOWN))
                elif self._server:
                    found = {server: reply for server, reply in found.items() if server == self._server}
                elif len(found) > 1:
                    advice = f"Say which is meant, with --server or {PREFIX}SERVER"
                    raise RestyleError(f"The cache has replies of '{request.model}' from several servers. {advice}.")
                replies.update((digest, reply) for reply in found.values())
        return replies

    def add(self, request: Request, reply: Reply) -> None:
        with self._open() as database, database:
            row = (request.digest, self._server, request.reply_tokens, *reply)
            database.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(0o600)
        try:
            with closing(sqlite3.connect(self.path, timeout=300)) as database:
                _prepare(database)
                yield database
        except sqlite3.DatabaseError as error:
            advice = f"Make room for it, or name another file as {PREFIX}CACHE"
            raise RestyleError(f"Cannot use the cache of replies, {self.path}: {error}. {advice}.") from None
